package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.dockerjava.api.model.PruneType;
import dev.rdmatrix.concurrent.Threads;
import dev.rdmatrix.engine.BuildApi;
import dev.rdmatrix.engine.Engine;
import dev.rdmatrix.engine.ImageApi;
import dev.rdmatrix.engine.docker.DockerEngine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Everything that rdmatrix asks of an engine, once, on Debian 13 alone. Only scripts/test-engines
 * runs it, hence its name: on the default engine, the other tests cover the same in more depth.
 */
@Isolated
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class EngineChecks extends ProjectTest {
  private static final String CELL = "'cells': 'OS=debian OS_VER=13', ";

  private final String kind = System.getenv("RDMATRIX_ENGINE_KIND");

  /** Only the bases may be left in the end, and `clean` rightly spares what it did not build. */
  @BeforeAll
  static void removeWhatOtherTestsBuilt() {
    for (String prefix : List.of("rdmatrix-test/", "debian:forky")) {
      for (String name : TestEngine.imageNames(prefix)) {
        TestEngine.client().removeImageCmd(name).exec();
      }
    }
    TestEngine.client().pruneCmd(PruneType.IMAGES).exec();
    if (!TestEngine.buildCache().isEmpty()) {
      TestEngine.client().pruneCmd(PruneType.BUILD).exec();
    }
  }

  private String readyImage() {
    return project
        .matrix(CELL + "'steps': {'run': 'true'}")
        .run()
        .exits(0)
        .cells("/image/name")
        .get(0);
  }

  private Project.Running startEndlessStep() {
    return project
        .matrix(
            CELL
                + "'container': {'cap_add': 'SYS_PTRACE'}, 'steps': {'run': 'echo started; sleep 1000'}")
        .startRun("-v")
        .awaitMessage("| started");
  }

  @Test
  void theEngineIsOfTheKindThatItsNameSays() {
    String said =
        project.shell(
            "curl -sf --noproxy '*' --unix-socket '%s' http://localhost/{version,info}"
                .formatted(TestEngine.socket()));
    assertThat(said.contains("Podman Engine")).as(said).isEqualTo(kind.startsWith("podman"));
    assertThat(said.contains("name=rootless")).as(said).isEqualTo(kind.endsWith("rootless"));
    if (!kind.equals("docker")) {
      assertThat(said.contains("io.containerd.snapshotter")).isEqualTo(kind.equals("docker-28"));
      assertThat(
              project
                  .matrix(CELL + "'steps': {'run': 'ip -4 route show default'}")
                  .run()
                  .exits(0)
                  .log(0))
          .as("a bridge's gateway")
          .containsPattern("via (172\\.17|10\\.88)\\.0\\.1 ");
    }
  }

  @Test
  void filesOutputAndExitCodesComeThroughWhole() {
    project
        .write("tools/run é.sh", "#!/bin/sh\necho ran\n")
        .shell("chmod +x tools/*; ln -s 'tools/run é.sh' link");
    project.matrix(
        CELL
            + """
            'env': {'TEXT': 'a  é\\nb'}, 'steps': [
              {'run': ['./link; id -un; stat -c %U . link tools /home | xargs; echo \\'$TEXT\\'; cat; touch tools/new']},
              {'run': 'head -c 64M /dev/zero; echo end >&2'},
              {'user': 'root', 'artifacts': 'out', 'run': 'id -un >out; exit 7'},
              {'when': 'always', 'timeout': '1s', 'run': 'sleep 1000'}]
            """);
    Ran ran = project.run().exits(1).leftNoContainer();
    assertThat(ran.steps("/status")).containsExactly("passed", "passed", "failed", "timeout");
    assertThat(ran.log(0)).isEqualTo("ran\nrdmatrix\nrdmatrix rdmatrix rdmatrix root\na  é\nb\n");
    assertThat(ran.folder().resolve(ran.steps("/log").get(1))).hasSize((64 << 20) + 4);
    assertThat(ran.steps("/exit_code").get(2)).isEqualTo("7");
    assertThat(ran.file(ran.steps("/artifacts/0").get(2))).isEqualTo("root\n");
  }

  @Test
  void aCommandReadsOurInput() {
    project.matrix(CELL + "'steps': {'run': 'false'}");
    assertThat(
            project.shell(
                "head -c 1000000 /dev/urandom >../in; '%s/bin/rdmatrix' shell --rdma none -- cat <../in | cmp - ../in; echo same"
                    .formatted(Project.REPOSITORY)))
        .isEqualTo("same\n");
  }

  @Test
  void containerSettingsApply() {
    project.shell("chmod 755 ..; mkdir -m 777 ../data; echo mounted >../data/file");
    project.matrix(
        CELL
            + """
            'container': {'shm_size': '128m', 'cap_add': 'IPC_LOCK', 'ulimits': {'nofile': 999}, 'mounts': '%s/data:/data'},
            'steps': {'run': 'echo $(df --output=size /dev/shm | tail -1) $(grep CapEff /proc/self/status) $(ulimit -n) $(cat /data/file) $(ls /sys/class/net); ! touch /data/new 2>/dev/null'}
            """
                .formatted(scratch));
    assertThat(project.run("--network", "none").exits(0).log(0))
        .startsWith("131072 CapEff: 0000000000004000 999 mounted ")
        .doesNotContain("eth");
  }

  /** A rootless engine on cgroup v1 cannot limit memory. */
  @Test
  void aMemoryLimitHoldsOrIsRefused() {
    project.matrix(
        CELL
            + "'container': {'memory': '64m'}, 'steps': {'run': 'python3 -c `bytearray(1) * 300_000_000`'}");
    Ran ran = project.run();
    assertThat(ran.cells("/status").get(0) + ": " + ran.cells("/reason").get(0))
        .matches("failed: .*killed for lack of memory|error: .*cannot limit memory.*");
  }

  /** The tests' machines have no GPU, and Podman would start the container all the same. */
  @Test
  void aGpuIsGivenOrRefused() {
    project.matrix(CELL + "'container': {'gpus': 'all'}, 'steps': {'run': 'true'}");
    assertThat(project.run().exits(3).leftNoContainer().cells("/reason").get(0))
        .containsIgnoringCase("gpu");
  }

  @Test
  void cellsAtOnceGetTheirOwnPortsAndTakeTurnsUnderALock() {
    project.shell("chmod 755 ..; mkdir -m 777 ../turns");
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 13, 'N': [1, 2, 3]}, 'container': {'mounts': '%s/turns:/turns:rw'},
        'steps': [
          {'timeout': '1m', 'run': 'touch /turns/$TEST_PORT; until [ $(ls /turns | wc -l) -ge 3 ]; do sleep 0.1; done'},
          {'lock': 'turn', 'run': 'mkdir /turns/turn; sleep 1; rmdir /turns/turn'}]
        """
            .formatted(scratch));
    assertThat(project.run("-j", "3").exits(0).leftNoContainer().cells("/status"))
        .containsExactly("passed", "passed", "passed");
  }

  @Test
  void aContainerHearsItsHeartbeatAndAKilledRunsIsCleanedUp() {
    Project.Running alive = startEndlessStep();
    Project.Running killed = startEndlessStep();
    Future<?> copy = SlowCopy.into(TestEngine.containersOf(alive.id()).get(0).getId());
    Ran remains = killed.signal("KILL").finish();
    Threads.await(copy);
    Project.await(
        "the container to end",
        Duration.ofMinutes(2),
        () -> !TestEngine.containersOf(killed.id()).get(0).getState().equals("running"));
    assertThat(project.rdmatrix("clean", "--containers").exits(0).stdout())
        .containsPattern("containers +1 +1");
    remains.leftNoContainer();
    assertThat(alive.signal("INT").finish().exits(130).leftNoContainer().cells("/status"))
        .containsExactly("cancelled");
  }

  @Test
  void aContainerThatIsTakenAwayIsAnError() {
    Project.Running running = startEndlessStep();
    String id = TestEngine.containersOf(running.id()).get(0).getId();
    TestEngine.client().removeContainerCmd(id).withForce(true).exec();
    assertThat(running.finish().exits(3).cells("/reason").get(0)).contains("end was never seen");
  }

  @Test
  void aRecipeIsBuiltOnceAndABrokenOneShowsItsLog() {
    project
        .write(
            "ci/Dockerfile",
            "FROM "
                + readyImage()
                + "\nARG TEXT\nCOPY mark /\nRUN echo \"got $TEXT\" | tee /text && test \"$TEXT\" != bad\nUSER nobody\nENTRYPOINT [\"false\"]\n")
        .write("ci/mark", UUID.randomUUID().toString())
        .matrix(
            "'matrix': {'TEXT': ['a &b', 'bad']}, 'image': {'dockerfile': 'ci/Dockerfile'}, 'steps': {'run': 'cat /text'}");
    Ran ran = project.run().exits(3).leftNoContainer();
    assertThat(ran.cells("/status")).containsExactly("passed", "error");
    assertThat(ran.log(0)).isEqualTo("got a &b\n");
    assertThat(ran.stdout()).contains("got bad");
    assertThat(project.run("TEXT!=bad").exits(0).built()).isEmpty();
  }

  @Test
  void aBuildIsOnTheNamedNetwork() {
    String host =
        project
            .matrix(CELL + "'steps': {'run': 'readlink /proc/self/ns/net'}")
            .run("--network", "host")
            .exits(0)
            .log(0)
            .strip();
    project
        .write(
            "Dockerfile",
            "FROM debian:13\nRUN echo on $(readlink /proc/self/ns/net) with $(grep -c eth /proc/net/dev) && false\n")
        .matrix("'cells': 'A=1', 'image': {'dockerfile': 'Dockerfile'}, 'steps': {'run': 'true'}");

    assertThat(project.run("--network", "host").exits(3).stdout()).contains("on " + host);
    assertThat(project.run("--network", "none").exits(3).stdout())
        .contains("] with 0")
        .doesNotContain(host);
  }

  @Test
  void everyRecipeBuildsAndAFailedOneGivesItsHint() {
    String file =
        """
      'cells': 'OS=debian OS_VER=13 BUILD_RDMA_CORE=1 CC=gcc-13', 'steps': {'run': ['sudo hello', '$CC /opt/made.c -libverbs']},
      'image': {'sudo': true, 'packages': {'deb': '%s'}, 'setup': {'run': 'echo `int main(void) {}` >/opt/made.c'},
                'rdma_core': {'cmake_args': '-DCMAKE_BUILD_TYPE=None'}}
      """;

    project.matrix(file.formatted("hello")).run("--network", "host").exits(0);

    assertThat(project.matrix(file.formatted("no-such-package")).run().exits(3).stdout())
        .contains("could not install these packages", "check the names in image.packages.deb");
  }

  @Test
  void aDockerfileMayUseWhatBuildKitAddsOrIsToldTheLineThatTheEngineLacks() {
    String start =
        """
      # syntax=docker/dockerfile:1
      FROM --platform=$BUILDPLATFORM %s
      ARG TARGETPLATFORM
      COPY --chmod=751 tool /
      RUN --mount=type=cache,target=/cache --mount=type=bind,source=input,target=/in \\
          echo $TARGETPLATFORM $(stat -c %%a /tool) $(cat /in) >/text
      """
            .formatted(readyImage());
    project
        .write("tool", "")
        .write("input", "one")
        .write("Dockerfile", start + "RUN <<END\necho heredoc >>/text\nEND\n")
        .matrix(
            "'cells': 'A=1', 'image': {'dockerfile': 'Dockerfile'}, 'steps': {'run': 'cat /text'}");
    boolean heredocs = !TestEngine.client().versionCmd().exec().getVersion().startsWith("20.");
    if (!heredocs) {
      assertThat(project.run().exits(3).stdout())
          .contains("line 7 of the Dockerfile has a heredoc");
      project.write("Dockerfile", start);
    }

    assertThat(project.run().exits(0).log(0))
        .matches("linux/\\w+ 751 one\n" + (heredocs ? "heredoc\n" : ""));
    assertThat(project.write("input", "two").run().exits(0).log(0)).contains("751 two");
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void cleanLeavesNoImageOfOurs() {
    remainsOfAFailedBuild();

    project.rdmatrix("clean").exits(0);

    assertThat(TestEngine.client().listImagesCmd().withShowAll(true).exec())
        .allSatisfy(
            image ->
                assertThat(image.getRepoTags())
                    .anyMatch(name -> name.matches("(docker.io/library/)?debian:\\d+")));
    assertThat(Project.read(TestEngine.folder().resolve("dockerd.log")))
        .as("no build asks a public registry")
        .doesNotContain("registry-1.docker.io");
    assertThat(TestEngine.buildCache())
        .noneMatch(made -> made.matches("(?s).*(rdmatrix|build-context|apt-get).*"));
  }

  @Test
  void ctrlCEndsABuild() {
    String command = "sleep 1001." + ProcessHandle.current().pid();
    project
        .write("Dockerfile", "FROM " + readyImage() + "\nRUN echo building && " + command + "\n")
        .matrix("'cells': 'A=1', 'image': {'dockerfile': 'Dockerfile'}, 'steps': {'run': 'true'}");
    Supplier<String> process = () -> project.shell("pgrep -xf '" + command + "' || true");
    Project.Running running = project.startRun("-v").awaitMessage("| building");
    Project.await("the command", Duration.ofMinutes(1), () -> !process.get().isEmpty());
    assertThat(running.signal("INT").finish().exits(130).cells("/status"))
        .containsExactly("not_run");
    if (kind.startsWith("podman")) {
      // Podman lets the instruction run to its end, as docs/engines.md says.
      project.shell("kill -KILL " + process.get());
    }
    Project.await("its end", Duration.ofMinutes(1), () -> process.get().isEmpty());
  }

  /** With a tiny image: SharingIT moves real ones, which takes minutes. */
  @Test
  void anImageStaysTheSameThroughARegistryAndATar() throws IOException {
    project
        .write("Dockerfile", "FROM scratch\nCOPY mark /\nENV A=1\n")
        .write("mark", UUID.randomUUID().toString())
        .shell("tar -cf context.tar Dockerfile mark");
    try (var registry = new TestRegistry();
        InputStream context = Files.newInputStream(project.folder.resolve("context.tar"))) {
      registry.logIn(project, TestRegistry.PASSWORD);
      String name = registry.host + "/tiny:1";
      try (Engine engine = DockerEngine.connect(project.environment)) {
        engine
            .builds()
            .build(
                new BuildApi.Build(name, context, "Dockerfile", Map.of(), Optional.empty(), false),
                line -> {});
        String content = engine.images().find(name).orElseThrow().content();
        var saved = new ByteArrayOutputStream();
        engine.images().save(name, tar -> assertDoesNotThrow(() -> tar.transferTo(saved)));
        engine.images().push(name, line -> {});
        for (Runnable fetch :
            List.<Runnable>of(
                () -> {},
                () -> engine.images().pull(name, line -> {}),
                () -> engine.images().load(new ByteArrayInputStream(saved.toByteArray())))) {
          fetch.run();
          assertThat(engine.images().find(name).map(ImageApi.Image::content)).contains(content);
          engine.images().remove(name);
          assertThat(engine.images().find(name)).isEmpty();
        }
      }
    }
  }

  @Test
  void cleanRemovesOurImagesExceptOneThatAContainerUses() {
    String inUse = readyImage();
    List<String> remains = remainsOfAFailedBuild();
    // The user's own names for them, which also spare the other tests a rebuild.
    List<String> others =
        TestEngine.imageNames("rdmatrix/").stream().filter(name -> !name.equals(inUse)).toList();
    others.forEach(name -> TestEngine.tag(name, "users-" + name));
    String users = TestEngine.client().createContainerCmd(inUse).withCmd("true").exec().getId();
    try {
      assertThat(project.rdmatrix("clean", "--images").exits(0).stderr())
          .contains("which a container uses");
      assertThat(TestEngine.imageNames("rdmatrix/")).containsExactly(inUse);
      assertThat(TestEngine.imageNames("users-")).hasSameSizeAs(others);
      assertThat(TestEngine.unnamedImages()).doesNotContainAnyElementsOf(remains);
    } finally {
      TestEngine.client().removeContainerCmd(users).exec();
      for (String name : others) {
        TestEngine.tag("users-" + name, name);
        TestEngine.client().removeImageCmd("users-" + name).exec();
      }
    }
  }

  @Test
  void twoGuestsMoveDataOverTheCellsFiles() {
    project.matrix(
        CELL
            + """
            'steps': [
              {'rdma': 'required', 'nodes': 2, 'timeout': '3m', 'ready': 'rdma_listen',
               'server': 'rping -s -d -V -C 5 -a $RDMA_ADDR -p $TEST_PORT',
               'client': 'rping -c -v -V -C 5 -a $RDMA_ADDR -p $TEST_PORT >pings'},
              {'run': 'stat -c %U pings; cat pings'}]
            """);
    Ran ran = project.run().exits(0).leftNoContainer();
    assertThat(ran.steps("/rdma")).containsExactly("vm", "none");
    assertThat(ran.log(1)).startsWith("rdmatrix\n").contains("rdma-ping-4");
  }

  @Test
  void cachesOutliveARunUntilTheyAreCleaned() {
    project
        .write("x.c", "// " + UUID.randomUUID())
        .matrix(CELL + "'steps': {'run': 'ls x.o || true; $CC -c x.c'}");
    project.run("--incremental").exits(0);
    Ran again = project.write("new", "").run("--incremental").exits(0);
    assertThat(again.log(0)).isEqualTo("x.o\n");
    assertThat(again.cells("/incremental/sent")).containsExactly("1");
    assertThat(again.steps("/ccache/hits")).containsExactly("1");

    assertThat(project.rdmatrix("clean", "--caches").exits(0).stdout())
        .containsPattern("work folders +([1-9]\\d*) +[0-9.]+ \\w*B +\\1 ");
    assertThat(project.run("--incremental").exits(0).steps("/ccache/misses")).containsExactly("1");
  }

  @Test
  void doctorKnowsTheEngine() {
    JsonNode checks =
        Project.json(
                project.rdmatrix("doctor", "--rdma", "none", "--format", "json").exits(3).stdout())
            .path("checks");
    assertThat(checks.at("/0/detail").asText())
        .contains(TestEngine.client().versionCmd().exec().getVersion());
    assertThat(checks.findValuesAsText("name")).contains("image", "network", "disk", "devices");
  }
}
