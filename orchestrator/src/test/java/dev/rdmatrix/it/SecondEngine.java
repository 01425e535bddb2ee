package dev.rdmatrix.it;

import dev.rdmatrix.Shell;
import dev.rdmatrix.engine.Engine;
import dev.rdmatrix.engine.docker.DockerEngine;
import dev.rdmatrix.matrix.Word;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An engine of the same kind that has nothing but debian:13, as on someone else's machine. */
final class SecondEngine implements AutoCloseable {
  private final Path folder = TestEngine.folder().resolve("second");
  private final String address = "unix://" + folder.resolve("docker.sock");

  SecondEngine() {
    close();
    Shell.run(
        TestEngine.folder(),
        "mkdir second; ln debian-13.tar second; ln -s ../sources ../programs second");
    script("start");
  }

  /** An empty folder on that machine, with a cache of its own. */
  Project visitor(Path parent) {
    var project = new Project(parent);
    project.environment.put("DOCKER_HOST", address);
    project.environment.put("RDMATRIX_CACHE_DIR", parent.resolve("cache").toString());
    return project;
  }

  List<String> imageNames() {
    try (Engine engine = DockerEngine.connect(Map.of("DOCKER_HOST", address))) {
      return engine.images().stream().flatMap(image -> image.names().stream()).sorted().toList();
    }
  }

  private void script(String command) {
    Shell.run(
        Project.REPOSITORY,
        "RDMATRIX_ENGINE_DIR=%s RDMATRIX_ENGINE_BASES=13 scripts/engine %s"
            .formatted(Word.quote(folder.toString()), command));
  }

  @Override
  public void close() {
    script("stop");
    // dockerd leaves the host's network namespace mounted there.
    Shell.run(
        TestEngine.folder(),
        "umount second/run/netns/default 2>/dev/null || true; rm -rf --one-file-system second");
  }
}
