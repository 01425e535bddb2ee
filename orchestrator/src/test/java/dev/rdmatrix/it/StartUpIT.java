package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The launcher's archive of classes, with a real Java, in an install that cannot be written to. */
class StartUpIT extends ProjectTest {
  /** Where the classes came from. */
  private String list(String cache) {
    return project
        .shell(
            """
    export RDMATRIX_CACHE_DIR=%s RDMATRIX_JAVA_OPTS=-Xlog:class+load:file=../loaded::filecount=0
    test "$(../installed/bin/rdmatrix list 2>&1 | tail -n 1 | cut -d' ' -f1)" = debian-12
    grep -o 'cli.Main source: [a-z]*' ../loaded
    """
                .formatted(cache))
        .replaceFirst(".* ", "")
        .strip();
  }

  @Test
  void classesAreSharedFromTheSecondUseAndNoArchiveIsEverInTheWay() {
    project
        .steps("{'run': 'true'}")
        .shell(
            """
    mkdir -p ../installed/{bin,share/rdmatrix}; cd ../installed
    cp '%1$s/bin/rdmatrix' bin; cp '%1$s/orchestrator/target/rdmatrix.jar' share/rdmatrix; chmod -R a-w .
    """
                .formatted(Project.REPOSITORY));
    assertThat(list("/proc/none")).isEqualTo("file");
    assertThat(list("../cache")).isEqualTo("file");
    assertThat(list("../cache")).isEqualTo("shared");

    // As one of another Java's would be.
    project.shell(
        "for archive in ../cache/classes/*; do rm -f $archive; head -c 1M /dev/urandom >$archive; done");
    assertThat(list("../cache")).isEqualTo("file");

    project.shell("touch -d 2020-01-01 ../installed/share/rdmatrix/rdmatrix.jar");
    assertThat(list("../cache")).isEqualTo("file");
    assertThat(list("../cache")).isEqualTo("shared");
    assertThat(project.shell("ls ../cache/classes; find ../installed -type f").lines()).hasSize(3);
  }
}
