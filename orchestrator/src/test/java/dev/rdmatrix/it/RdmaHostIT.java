package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Passthrough, on the QEMU machine of scripts/rdma-host. Run by scripts/test-rdma-host. */
@Tag("rdma-host")
@ResourceLock("rdma-host")
class RdmaHostIT extends ProjectTest {
  private static final String SHOW =
      "echo $(id -un) $RDMA_DEVICE $RDMA_DEVICE_PORT $RDMA_GID_INDEX $RDMA_ADDR $(ulimit -l) $(ibv_devices | grep -o rxe.)";

  private static String images;
  private static String host;

  @BeforeAll
  static void buildImagesAndBoot(@TempDir Path folder) {
    // Built natively, since the emulated machine is slow and has no route out.
    var builder = new Project(folder);
    List<String> names = new ArrayList<>(List.of("debian:11", "debian:12", "debian:13"));
    names.addAll(builder.steps("{'run': 'true'}").run().exits(0).cells("/image/name"));
    names.addAll(builder.matrix(GuestIT.TOOLS).run().exits(0).cells("/image/name"));
    names.addAll(TestEngine.imageNames("rdmatrix/guest"));
    images = String.join(" ", names);
    boot();
  }

  private static void boot(String... variables) {
    host = TestHosts.start(images, variables);
  }

  @AfterAll
  static void halt() {
    TestHosts.stopAll();
  }

  @BeforeEach
  void pointAtTheHost() {
    project.environment.put("DOCKER_HOST", host);
  }

  private void administer(String command) {
    project.matrix(
        "'cells': 'OS=debian OS_VER=12', 'container': {'cap_add': 'NET_ADMIN'}, 'steps': {'user': 'root', 'run': '"
            + command
            + "'}");
    project.run("--rdma", "none", "--network", "host").exits(0);
  }

  @Test
  void theExampleMovesDataOverThePassedThroughDevice() {
    copyExample();
    project.shell("sed -i '/\"write\"/s/ \"nodes\": 2,/ \"min_packets\": 5,/' matrix.json");
    Ran ran = project.run("debian-12-gcc-pkg", "--rdma", "host").exits(0);
    assertThat(ran.results().at("/cells/0/rdma").toString().replace("\"", ""))
        .startsWith("{mode:host,device:rxe0,kernel:6.12.")
        .endsWith(
            ",driver:rxe,transport:roce,capabilities:{odp:false,atomic:true,atomic-write:true,flush:true,ud:true,srq:true}}");
    assertThat(ran.steps("/status"))
        .as("the last step cuts a wire, and one machine has none")
        .containsExactly("passed", "passed", "passed", "passed", "skipped");
    assertThat(ran.log(2)).contains("verified 20001 bytes");
  }

  @Test
  void anIdleDeviceFailsMinPacketsAndOneHostIsNotTwoNodes() {
    project.steps(
        "{'rdma': 'required', 'min_packets': 5, 'run': 'true'}, {'when': 'always', 'rdma': 'required', 'nodes': 2, 'run': 'true'}");
    Ran ran = project.run("--rdma", "host").exits(1);
    assertThat(ran.steps("/status")).containsExactly("failed", "error");
    assertThat(ran.steps("/reason").get(0)).startsWith("its devices sent 0 of the 5 packets");
    assertThat(ran.steps("/reason").get(1)).contains("the step has several nodes");
  }

  @Test
  void anOrdinaryUserGetsTheChosenDeviceWithoutPrivileges() {
    project.steps(
        "{'rdma': 'required', 'run': '"
            + SHOW
            + "'}, {'user': 'root', 'run': 'grep CapEff /proc/self/status; echo ${RDMA_DEVICE-unset}'}");
    Ran first = project.run().exits(0);
    assertThat(first.log(0)).isEqualTo("rdmatrix rxe0 1 1 10.0.2.15 unlimited rxe0 rxe1\n");
    assertThat(first.log(1)).isEqualTo("CapEff:\t00000000a80425fb\nunset\n");
    assertThat(project.run("--rdma-device", "rxe1").exits(0).log(0))
        .isEqualTo("rdmatrix rxe1 1 1 192.0.2.1 unlimited rxe1\n");
    assertThat(project.run("--rdma-device", "rxe2").exits(3).stdout())
        .contains("no RDMA device named rxe2", "did you mean");
  }

  @Test
  void withoutTheDeviceARequiredStepIsAnError() {
    project.steps("{'run': 'test ! -e /dev/infiniband'}, {'rdma': 'required', 'run': 'true'}");
    assertThat(project.run("--rdma", "none").exits(3).steps("/status"))
        .containsExactly("passed", "error");
    Ran ruledOut = project.run("--rdma", "host", "--network", "none").exits(3);
    assertThat(ruledOut.steps("/status")).containsExactly("passed", "error");
    assertThat(ruledOut.stderr()).contains("warning: --network none rules out the host's devices");
  }

  @Test
  void realToolsPassAsServerAndClientInCellsThatRunAtOnce() {
    Ran ran = project.matrix(GuestIT.TOOLS).run("-j", "2").exits(0);
    assertThat(ran.cells("/rdma/mode")).hasSize(4).containsOnly("host");
    GuestIT.assertToolsRan(ran);
  }

  @Test
  void twoCellsThatListenAtOnceDoNotMeet() {
    ServerClientIT.assertCellsStayApart(project, "host");
  }

  @Test
  void doctorDescribesEachDevice() {
    JsonNode found =
        Project.json(
            project
                .rdmatrix("doctor", "--cell", Project.DEBIAN_12, "--format", "json")
                .exits(0)
                .stdout());
    assertThat(found.path("mode").asText()).isEqualTo("host");
    assertThat(found.findValuesAsText("provider"))
        .containsExactly("librxe-rdmav34.so", "librxe-rdmav34.so");
    assertThat(found.findValuesAsText("address")).containsExactly("10.0.2.15", "192.0.2.1");
    assertThat(found.findValuesAsText("detail"))
        .contains("shared", "unlimited", "bytes were sent and checked on rxe0");
  }

  @Test
  void aPortThatIsDownIsNoDeviceAndAutoTurnsToTheGuest() {
    try {
      boot("RDMA_HOST_NESTED=tcg");
      pointAtTheHost();
      administer("ip link set dummy1 down");
      project.steps("{'rdma': 'required', 'run': 'ibv_devices'}");
      assertThat(project.run("--rdma-device", "rxe1").exits(3).stdout())
          .contains("rxe1 port 1 is DOWN");
      assertThat(
              project
                  .rdmatrix("doctor", "--cell", Project.DEBIAN_12, "--rdma-device", "rxe1")
                  .exits(3)
                  .stdout())
          .contains("rxe1 port 1 is DOWN", "bring its network interface up");

      // The other device is on the link that carries the engine's API, so it is deleted instead.
      administer("rdma link delete rxe0");
      Ran ran = project.steps("{'rdma': 'required', 'run': 'ibv_devices'}").run().exits(0);
      assertThat(ran.cells("/rdma/mode")).containsExactly("vm");
      assertThat(ran.stderr())
          .contains("(rxe1 port 1 is DOWN), so RDMA steps get the Soft-RoCE guest");
    } finally {
      boot();
    }
  }

  @Test
  void tooLittleMemlockIsNamed() {
    try {
      boot("RDMA_HOST_MEMLOCK=64");
      pointAtTheHost();
      assertThat(project.rdmatrix("doctor", "--cell", Project.DEBIAN_12).exits(0).stdout())
          .containsPattern("warning +memlock +64 KiB")
          .contains("LimitMEMLOCK=infinity");
      Ran ran = project.steps("{'rdma': 'required', 'run': 'ulimit -l'}").run().exits(0);
      assertThat(ran.log(0)).isEqualTo("64\n");
      assertThat(ran.stderr()).contains("lock only 64 KiB");
    } finally {
      boot();
    }
  }
}
