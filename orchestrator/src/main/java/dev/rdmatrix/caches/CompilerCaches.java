package dev.rdmatrix.caches;

import dev.rdmatrix.engine.ContainerSpec;
import dev.rdmatrix.engine.Session;
import dev.rdmatrix.image.CellImage;
import dev.rdmatrix.image.Layout;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.Secrets;
import dev.rdmatrix.tasks.Once;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Gives each image a ccache of its own, in a volume that its cells share. */
public final class CompilerCaches implements AutoCloseable {
  /** {@code bytes} limits each image's cache; {@code folder} keeps a copy outside the engine. */
  public record Settings(long bytes, Optional<Path> folder) {}

  private final Optional<Settings> settings;
  private final Volumes volumes;
  private final Optional<CompilerCacheFolder> folder;
  private final Secrets secrets;
  private final Once<String, String> provided = new Once<>();

  /** With no settings, no cell gets a cache. */
  public CompilerCaches(
      Optional<Settings> settings,
      Volumes volumes,
      Session session,
      Secrets secrets,
      Events events) {
    this.settings = settings;
    this.volumes = volumes;
    this.secrets = secrets;
    folder =
        settings
            .flatMap(Settings::folder)
            .map(path -> new CompilerCacheFolder(path, session, events));
  }

  /**
   * Mounts the image's cache, if it can have one, and adds the variables that turn it on. The
   * cell's own CCACHE_ variables win.
   */
  public void attach(CellImage image, ContainerSpec spec, Map<String, String> variables) {
    if (settings.isEmpty() || image.facts().ccache() == null) {
      return;
    }
    Volumes.Kind.CCACHE.mount(provided.get(image.content(), () -> provide(image)), spec);
    variables.put(
        "PATH",
        Layout.pathWith(
            Layout.CCACHE_LINKS, variables.containsKey("PATH") ? variables : image.environment()));
    variables.putIfAbsent("CCACHE_DIR", Layout.CCACHE_OBJECTS);
    variables.putIfAbsent("CCACHE_TEMPDIR", "/tmp");
    variables.putIfAbsent("CCACHE_MAXSIZE", (settings.get().bytes() >> 10) + "Ki");
    // The direct mode overlooks a new header that hides an old one, and would answer with a stale
    // object.
    variables.putIfAbsent("CCACHE_NODIRECT", "1");
    variables.putIfAbsent("CCACHE_PREFIX_CPP", Layout.program("ccache-preprocess"));
    if (!secrets.values().isEmpty()) {
      variables.put("RDMATRIX_SECRETS", String.join(" ", secrets.values().keySet()));
    }
  }

  private String provide(CellImage image) {
    String volume = Volumes.Kind.CCACHE.volume(image.content());
    volumes.provide(Volumes.Kind.CCACHE, volume);
    folder.ifPresent(kept -> kept.load(image, volume));
    return volume;
  }

  @Override
  public void close() {
    folder.ifPresent(CompilerCacheFolder::saveAll);
  }
}
