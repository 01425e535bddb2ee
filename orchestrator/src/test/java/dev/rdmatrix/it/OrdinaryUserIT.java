package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class OrdinaryUserIT extends ProjectTest {
  /** Like a user from a directory service that Java cannot ask, it has no name. */
  private static final int USER = 54_321;

  @Test
  void everythingWorksAndEveryFileIsTheirs() throws IOException {
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=13', 'steps': {'name': 'make', 'user': 'root', 'artifacts': 'out/**',
          'run': ['mkdir out; echo private >out/file; chmod 400 out/file; chmod 500 out', 'false']}
        """);
    project.write(
        "../session",
        """
        git init -q .
        rdmatrix run --rdma none >&2 || echo "run $?"
        cat .rdmatrix/runs/*/cells/*/01-make/out/file
        rdmatrix report .rdmatrix/runs/* --out ../report >&2 || echo "report $?"
        find .. ! -user %1$d -o ! -group %1$d -o ! -readable
        ls ../report/report.html
        rdmatrix clean --runs >&2
        ls .rdmatrix/runs | wc -l
        """
            .formatted(USER));
    try (var listeners = new Listeners(scratch.resolve("servers"))) {
      String said =
          project.shell(
              """
              cd ..; mkdir -p home/tmp prefix/bin prefix/share/rdmatrix
              cp '%1$s/bin/rdmatrix' prefix/bin; cp '%1$s/orchestrator/target/rdmatrix.jar' prefix/share/rdmatrix
              cp -r 'my project' home; chmod -R a+rX .; chown -R %2$d:%2$d home
              setpriv --reuid %2$d --regid %2$d --clear-groups env -i --chdir 'home/my project' HOME=$PWD/home \\
                TMPDIR=$PWD/home/tmp PATH=$PWD/prefix/bin:/usr/bin JAVA_HOME='%3$s' DOCKER_HOST=unix://%4$s bash -e $PWD/session
              """
                  .formatted(
                      Project.REPOSITORY,
                      USER,
                      System.getProperty("java.home"),
                      listeners.unix(USER)));
      assertThat(said).isEqualTo("run 1\nprivate\nreport 1\n../report/report.html\n0\n");
    }
  }
}
