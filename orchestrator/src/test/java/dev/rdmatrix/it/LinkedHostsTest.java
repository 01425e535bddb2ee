package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.engine.ContainerApi;
import dev.rdmatrix.engine.Engine;
import dev.rdmatrix.engine.Session;
import dev.rdmatrix.engine.docker.DockerEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Gives its tests two linked machines of scripts/rdma-host. scripts/test-rdma-host runs them. */
@Tag("rdma-host")
@ResourceLock("rdma-host")
abstract class LinkedHostsTest extends ProjectTest {
  static final String TOOLS =
      GuestIT.TOOLS
          .replaceFirst("'cells': \\[.*?]", "'cells': 'OS_VER=12'")
          .replace("'rdma': 'required',", "'rdma': 'required', 'nodes': 2, 'min_packets': 20,");

  static String images;
  static String hosts;

  @BeforeAll
  static void buildImagesAndBoot(@TempDir Path folder) {
    // Built natively, since the emulated machines are slow and have no route out.
    var builder = new Project(folder);
    List<String> names = new ArrayList<>(List.of("debian:12"));
    names.addAll(builder.steps("{'run': 'true'}").run().exits(0).cells("/image/name"));
    names.addAll(builder.matrix(TOOLS).run("--rdma", "none").exits(3).cells("/image/name"));
    images = String.join(" ", names);
    boot();
  }

  static void boot() {
    hosts = TestHosts.start("--linked 2 " + images);
  }

  @AfterAll
  static void halt() {
    TestHosts.stopAll();
  }

  static String host(int number) {
    return hosts.split(",", -1)[number - 1];
  }

  static List<ContainerApi.Listed> containersOn(int number) {
    try (Engine engine = DockerEngine.connect(Map.of("DOCKER_HOST", host(number)))) {
      return engine.containers().list(Session.LABEL);
    }
  }

  @AfterEach
  void nothingIsLeft() {
    assertThat(containersOn(1)).isEmpty();
    assertThat(containersOn(2)).isEmpty();
  }
}
