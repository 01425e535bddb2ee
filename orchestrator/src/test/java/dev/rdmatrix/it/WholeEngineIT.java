package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.dockerjava.api.DockerClient;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.testcontainers.containers.GenericContainer;

/** What needs the engine to itself: counting its containers, and cleaning it. */
@Isolated
class WholeEngineIT extends ProjectTest {
  private static final String BUILDS =
      "{'run': 'echo `int x;` >x.c; $CC -c x.c; echo started; sleep ${PAUSE:-0}'}";

  private static List<String> volumes() {
    return TestEngine.client().listVolumesCmd().exec().getVolumes().stream()
        .map(volume -> volume.getName())
        .toList();
  }

  @Test
  void answersOfProbesAreKeptUntilTheirProbeChanges() {
    String file =
        "'cells': 'OS=debian OS_VER=12', 'steps': {'run': 'true'}, 'features': {'mine': {'run': 'exit %d # "
            + UUID.randomUUID()
            + "'}}";
    Supplier<String> answer =
        () ->
            Project.json(project.rdmatrix("features", "--format", "json").exits(0).stdout())
                .at("/0/features/mine")
                .toString();
    project.steps("{'run': 'true'}").rdmatrix("features").exits(0);
    Ran added = project.matrix(file.formatted(0)).rdmatrix("features").exits(0);
    assertThat(added.built()).isEmpty();
    assertThat(added.stderr()).contains("probe features");

    Instant before = Instant.now();
    assertThat(answer.get()).isEqualTo("true");
    assertThat(TestEngine.containersCreatedSince(before)).isZero();

    project.matrix(file.formatted(1));
    assertThat(answer.get()).isEqualTo("false");
    assertThat(TestEngine.containersCreatedSince(before)).isOne();
  }

  @Test
  void cleanTakesAKilledRunsRemainsAndNothingOfALiveOnes() {
    project.steps(BUILDS);
    Project.Running alive =
        project.startRun("-v", "--incremental", "--env", "PAUSE=1000").awaitMessage("| started");
    Project.Running killed =
        project
            .startRun("-v", "--incremental", "--env", "PAUSE=1000")
            .awaitMessage("another run has the work folder")
            .awaitMessage("| started");
    Ran remains = killed.signal("KILL").finish();
    // As it would by itself, once its heartbeat has been missing for long enough.
    TestEngine.containersOf(killed.id())
        .forEach(container -> TestEngine.client().killContainerCmd(container.getId()).exec());
    List<String> volumes = volumes();
    List<String> images = TestEngine.imageNames("rdmatrix/");

    Ran cleaned = project.rdmatrix("clean").exits(0);
    assertThat(cleaned.stderr())
        .contains("kept the images, because a run is going on", "kept the work folders");
    remains.leftNoContainer();
    assertThat(volumes()).containsExactlyInAnyOrderElementsOf(volumes);
    assertThat(TestEngine.imageNames("rdmatrix/")).containsExactlyInAnyOrderElementsOf(images);
    alive.signal("INT").finish().exits(130).leftNoContainer();
  }

  @Test
  void cleanLeavesTheUsersOwnFilesInTheCacheFolder() {
    project.environment.put("RDMATRIX_CACHE_DIR", project.folder.toString());
    Stream.of("work", "logs", "facts", "downloads", "classes", "past", "latest")
        .forEach(folder -> project.write(folder + "/mine", ""));
    project
        .write("downloads/" + "0".repeat(64), "")
        .write("past/" + "0".repeat(64) + ".json", "{}")
        .write("latest/" + "0".repeat(64) + ".json", "{\"run\": \"1\", \"folder\": \"gone\"}")
        .rdmatrix("clean", "--caches", "--downloads", "--runs")
        .exits(0);
    assertThat(project.shell("ls */mine | wc -l; ls {downloads,past,latest}/*"))
        .isEqualTo("7\ndownloads/mine\nlatest/mine\npast/mine\n");
  }

  @Test
  void cleanShowsWhatThereIsAndRemovesOnlyWhatIsOursAndOldEnough() {
    List<String> remains = remainsOfAFailedBuild();
    // An image with no other name, or the engine would let this one go.
    project.matrix(
        "'cells': 'OS=debian OS_VER=12', 'image': {'setup': {'run': 'true %s'}}, 'steps': %s"
            .formatted(UUID.randomUUID(), BUILDS));
    String inUse = project.run("--incremental").exits(0).cells("/image/name").get(0);
    project.rdmatrix("run").exits(0);
    project.rdmatrix("run").exits(0);
    project.shell(
        "touch -d '3 days ago' .rdmatrix/runs/$(ls .rdmatrix/runs | head -1); mkdir .rdmatrix/runs/mine");
    DockerClient docker = TestEngine.client();
    String lookalike =
        docker.createVolumeCmd().withName("rdmatrix-work-" + "0".repeat(24)).exec().getName();
    // The user's own names for them, which also spare the other tests a rebuild.
    List<String> kept =
        TestEngine.imageNames("rdmatrix/").stream().filter(name -> !name.equals(inUse)).toList();
    kept.forEach(name -> TestEngine.tag(name, "users-" + name));
    try (var users =
        new GenericContainer<>(inUse).withCommand("sleep", "1000").withNetworkMode("none")) {
      users.start();
      List<String> volumes = volumes();
      assertThat(project.rdmatrix("clean", "--dry-run").exits(0).stdout())
          .contains(inUse, "WOULD GO")
          .containsPattern("images +([1-9]\\d*) +[0-9.]+ [MG]iB +\\1 ")
          .containsPattern("compiler caches +[1-9]\\d* +[0-9.]+ \\w*B")
          .containsPattern("runs +2 +[0-9.]+ KiB +2 ");
      assertThat(volumes()).containsExactlyInAnyOrderElementsOf(volumes);
      assertThat(TestEngine.imageNames("rdmatrix/")).hasSize(kept.size() + 1);

      String recent =
          project.rdmatrix("clean", "--dry-run", "--older-than", "1m").exits(0).stdout();
      assertThat(recent).doesNotContain(inUse);
      assertThat(project.rdmatrix("clean", "--runs", "--older-than", "2d").exits(0).stdout())
          .containsPattern("runs +2 +[0-9.]+ KiB +1 ");

      assertThat(project.rdmatrix("clean").exits(0).stderr()).contains("kept " + inUse);
      assertThat(TestEngine.imageNames("rdmatrix/")).containsExactly(inUse);
      assertThat(volumes())
          .filteredOn(name -> name.startsWith("rdmatrix-"))
          .containsExactly(lookalike);
      assertThat(users.isRunning()).isTrue();
      assertThat(TestEngine.unnamedImages()).doesNotContainAnyElementsOf(remains);
      assertThat(project.folder.resolve(".rdmatrix/runs").toFile().list()).containsExactly("mine");

      String derived = docker.commitCmd(users.getContainerId()).withRepository("users/own").exec();
      String unnamed = docker.commitCmd(users.getContainerId()).exec();
      users.stop();
      project.rdmatrix("clean").exits(0);
      assertThat(TestEngine.unnamedImages()).contains(unnamed);
      docker.removeImageCmd(unnamed).exec();
      assertThat(TestEngine.imageNames("users/")).containsExactly("users/own:latest");
      try (var own = new GenericContainer<>("users/own:latest").withNetworkMode("none")) {
        own.start();
        project.rdmatrix("clean").exits(0);
        assertThat(own.isRunning()).isTrue();
      }

      docker.removeImageCmd(derived).exec();
    } finally {
      docker.removeVolumeCmd(lookalike).exec();
      for (String name : kept) {
        TestEngine.tag("users-" + name, name);
        docker.removeImageCmd("users-" + name).exec();
      }
    }
  }
}
