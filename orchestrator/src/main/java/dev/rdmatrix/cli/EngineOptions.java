package dev.rdmatrix.cli;

import dev.rdmatrix.config.Registry;
import dev.rdmatrix.image.Sharing;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.run.Workbench;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the commands that build images. */
final class EngineOptions {
  @Option(
      names = {"-j", "--jobs"},
      paramLabel = "N",
      description =
          "Cells, and image builds, at once. Default: from the engine's cores and memory.")
  private @Nullable Integer jobs;

  @Option(
      names = "--network",
      paramLabel = "NAME",
      description =
          "The network of builds and cells. Default: the engine's, or host where it has no bridge.")
  private @Nullable String network;

  @Option(names = "--pull", description = "Refresh base images, and downloads that have no sha256.")
  private boolean pull;

  @Option(names = "--no-cache", description = "Build the images anew.")
  private boolean noCache;

  @Option(
      names = "--registry",
      paramLabel = "PREFIX",
      description =
          "Pull images from here before building them. Default: the file's; an empty one means none.")
  private @Nullable String registry;

  @Option(
      names = "--push",
      description = "Push the images to that registry. Without the right to, it only warns.")
  private boolean push;

  @Option(
      names = "--image-cache",
      paramLabel = "DIR",
      description = "Load images from this folder before building them, and save them there.")
  private @Nullable Path imageCache;

  @Option(names = "--dry-run", description = "Show what would be done. Needs no engine.")
  boolean dryRun;

  @Option(
      names = {"-v", "--verbose"},
      description = "Stream all output, with its cell's id in front.")
  boolean verbose;

  /** {@code usualRegistry} is the matrix file's. */
  Workbench.Options checked(Caller caller, Optional<String> usualRegistry) {
    Optional<String> prefix =
        registry == null
            ? usualRegistry
            : Optional.of(registry).filter(text -> !text.isEmpty()).map(Registry::prefix);
    if (push && prefix.isEmpty()) {
      throw Problem.usage("--push needs a registry")
          .withHint("name one with --registry, or as \"registry\" in the matrix file");
    }
    if (jobs != null && jobs < 1) {
      throw Problem.usage("-j " + jobs + " would run nothing")
          .withHint("give 1 or more, or leave it out");
    }
    return new Workbench.Options(
        Optional.ofNullable(jobs),
        network(),
        pull,
        noCache,
        new Sharing.Settings(prefix, push, Optional.ofNullable(imageCache)),
        caller.environment(),
        caller.cache());
  }

  Optional<String> network() {
    return Optional.ofNullable(network);
  }

  /** Those that a rerun of one cell must repeat. */
  List<String> words() {
    return network == null ? List.of() : List.of("--network", network);
  }
}
