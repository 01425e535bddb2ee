package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Images with rdma-core built from source. */
class SourceImageIT extends ProjectTest {
  private static final String FLUSH =
      """
      #define _GNU_SOURCE
      #include <dlfcn.h>
      #include <infiniband/verbs.h>
      #include <stdio.h>
      #include <stdlib.h>

      int main(int argc, char **argv) {
        if (argc > 9) ibv_wr_flush((struct ibv_qp_ex *)argv, 0, 0, 0, IB_UVERBS_DEVICE_FLUSH_GLOBAL != 0, 0);
        Dl_info loaded;
        ibv_get_device_list(NULL);
        dladdr(dlsym(RTLD_NEXT, "ibv_open_device"), &loaded);
        puts(realpath(loaded.dli_fname, NULL));
      }
      """;

  private static final String LIBRARY = "/usr/local/lib/libibverbs.so.1.14.56.1\n";

  private void copyTarball() {
    project.shell("cp " + TestEngine.folder() + "/sources/rdma-core_*.orig.tar.* rdma-core.tar.gz");
  }

  @Test
  void aNewSymbolCompilesFromSourceAndNotWithOldPackages() {
    project
        .write("flush.c", FLUSH)
        .matrix(
            "'matrix': {'OS': 'debian', 'OS_VER': 12, 'BUILD_RDMA_CORE': [1, 0]}, 'steps': {'run': ['cc flush.c -libverbs', './a.out']}");
    Ran ran = project.run().exits(1);
    assertThat(ran.cells("/status")).containsExactly("passed", "failed");
    assertThat(ran.log(0)).isEqualTo(LIBRARY);
    assertThat(ran.stdout()).containsPattern("error: .IB_UVERBS_DEVICE_FLUSH_GLOBAL. undeclared");
  }

  @Test
  void theSourceBuildWinsOverACopyThatAPackageDragsIn() {
    String checks =
        """
        'run': ['dpkg -s libibverbs1 >/dev/null', 'cc -o $USER flush.c -libverbs', './$USER', 'pkg-config --modversion libibverbs',
          'realpath $(ldd /usr/bin/ib_write_bw | awk `/libibverbs/ {print $3}`) $(command -v ibv_devinfo rping)']
        """;
    project
        .write("flush.c", FLUSH)
        .matrix(
            "'cells': 'OS=debian OS_VER=12 BUILD_RDMA_CORE=1', 'image': {'packages': {'deb': ['perftest', 'libibverbs-dev', 'ibverbs-utils'], 'rpm': 'unused'}},"
                + "'steps': [{"
                + checks
                + "}, {'user': 'root', "
                + checks
                + "}]");
    Ran ran = project.run().exits(0);
    assertThat(ran.log(0))
        .isEqualTo(
            LIBRARY
                + "1.14.56.1\n"
                + LIBRARY
                + "/usr/local/bin/ibv_devinfo\n/usr/local/bin/rping\n")
        .isEqualTo(ran.log(1));
  }

  @Test
  void anImageThatIsNotWhatItsCellSaysIsAnErrorAndALocalTarballSharesTheDownloadsImage() {
    project
        .matrix("'cells': 'OS=debian OS_VER=12 BUILD_RDMA_CORE=1', 'steps': {'run': 'true'}")
        .rdmatrix("build")
        .exits(0);
    copyTarball();
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'BUILD_RDMA_CORE': 1, 'RDMA_CORE_VER': [50, 56.1, 57]}, 'steps': {'run': 'true'},
        'image': {'rdma_core': {'source': 'rdma-core.tar.gz', 'sha256': {'57': '%s'}}}
        """
            .formatted("0".repeat(64)));
    Ran ran = project.run().exits(3);
    assertThat(ran.cells("/status")).containsExactly("error", "passed", "error");
    assertThat(ran.cells("/reason").get(0))
        .isEqualTo("the cell says RDMA_CORE_VER=50.0, but its image has rdma-core 56.1");
    assertThat(ran.cells("/reason").get(2)).contains("rdma-core.tar.gz has the sha256 63ce7f");
    assertThat(ran.built()).isEmpty();
  }

  @Test
  @Tag("slow")
  void aFolderIsBuiltWithItsEdits() {
    copyTarball();
    project.shell(
        "mkdir -p deps/core src; tar -xf rdma-core.tar.gz --strip-components=1 -C deps/core; echo '#define PATCHED 1' >>deps/core/libibverbs/verbs.h");
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=13 BUILD_RDMA_CORE=1', 'source': 'src', 'image': {'rdma_core': {'source': 'deps/core'}},
        'steps': {'run': 'echo PATCHED | cc -E -P -include infiniband/verbs.h - | tail -1'}
        """);
    assertThat(project.run().exits(0).log(0)).isEqualTo("1\n");
  }
}
