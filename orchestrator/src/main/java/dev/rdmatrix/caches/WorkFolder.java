package dev.rdmatrix.caches;

import static java.util.Objects.requireNonNull;

import dev.rdmatrix.engine.Container;
import dev.rdmatrix.engine.ContainerSpec;
import dev.rdmatrix.image.Layout;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.FileHold;
import dev.rdmatrix.results.StoredJson;
import dev.rdmatrix.source.Packed;
import dev.rdmatrix.source.Sha256;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One cell's kept folder, for the length of one run of that cell. It is trusted again only after
 * {@link #keep}: a build that was killed can leave half a file that make takes for a whole one.
 */
public final class WorkFolder implements AutoCloseable {
  /** What the cache folder says of it. {@code sent} is null while it cannot be trusted. */
  record State(
      String volume, Map<String, String> basis, @Nullable Map<String, Changes.Sent> sent) {}

  private final FileHold hold;
  private final Path stateFile;
  private final WorkFolders.Source source;
  private final Map<String, String> basis = new TreeMap<>();
  private final String volume;
  private Optional<String> whyAfresh;
  private Map<String, Changes.Sent> sent;

  WorkFolder(
      FileHold hold,
      Path stateFile,
      Volumes volumes,
      Map<String, String> basis,
      WorkFolders.Source source) {
    this.hold = hold;
    this.stateFile = stateFile;
    this.source = source;
    basis.forEach((what, text) -> this.basis.put(what, Sha256.of(text)));
    Optional<State> earlier =
        StoredJson.read(stateFile, State.class)
            .filter(
                state ->
                    state.volume != null
                        && state.basis != null
                        && Volumes.Kind.WORK.isKindOf(state.volume));
    whyAfresh = earlier.map(this::objection).orElse(Optional.of("it is the first run"));
    // A new name, since a killed run's container may still be writing to the old volume.
    volume =
        whyAfresh.isEmpty()
            ? earlier.orElseThrow().volume
            : Volumes.Kind.WORK.volume(Sha256.of(UUID.randomUUID().toString()));
    sent = whyAfresh.isEmpty() ? requireNonNull(earlier.orElseThrow().sent) : Map.of();
    earlier.map(State::volume).filter(old -> !old.equals(volume)).ifPresent(volumes::remove);
    StoredJson.write(stateFile, new State(volume, this.basis, null));
    volumes.provide(Volumes.Kind.WORK, volume);
  }

  private Optional<String> objection(State earlier) {
    Map<String, Changes.Sent> before = earlier.sent;
    if (before == null) {
      return Optional.of("its last run was cut short");
    }
    return basis.keySet().stream()
        .filter(what -> !Objects.equals(basis.get(what), earlier.basis.get(what)))
        .findFirst()
        .or(() -> Changes.newLink(before, source.fingerprints()).map(link -> "the link " + link))
        .map(what -> what + " changed");
  }

  public void mountIn(ContainerSpec spec) {
    spec.volumes.put(Layout.SOURCE, volume);
  }

  public CellRecord.Incremental update(Container container) {
    var tool = new FolderTool(container);
    FolderTool.Listing found = tool.list();
    if (whyAfresh.isEmpty() && found.stamps().isEmpty()) {
      whyAfresh = Optional.of("its volume was gone");
    }
    Changes changes = Changes.between(sent, found.stamps(), source.fingerprints());
    tool.remove(changes.removed());
    FolderTool.Listing after = found;
    if (!changes.sent().isEmpty()) {
      try (Packed tar =
          Packed.of(
              source.files().only(changes.sent()::contains),
              Layout.SOURCE.substring(1) + "/",
              Layout.USER)) {
        container.copyIn(tar.open(), "/");
      }
      // With its own time, a file that was put back would seem older than what was built from its
      // edit.
      after =
          tool.touch(found.now(), whyAfresh.isEmpty() ? List.copyOf(changes.sent()) : List.of());
    }
    source
        .history()
        .ifPresent(
            history -> {
              tool.remove(List.of(".git"));
              container.copyIn(history.open(), "/");
            });
    Map<String, String> stamps = after.stamps();
    sent = new TreeMap<>();
    source
        .fingerprints()
        .forEach(
            (name, fingerprint) ->
                sent.put(name, new Changes.Sent(fingerprint, stamps.getOrDefault(name, ""))));
    return new CellRecord.Incremental(
        whyAfresh.isEmpty(),
        whyAfresh.orElse(null),
        changes.sent().size(),
        changes.removed().size());
  }

  /** For when every step has ended by itself. */
  public void keep() {
    StoredJson.write(stateFile, new State(volume, basis, sent));
  }

  /**
   * For a cancelled step of the ordinary user's. A first build is not kept, since half a configure
   * would pass for a whole one.
   */
  public void keepIfInterrupted(Container container, boolean inGuest) {
    if (whyAfresh.isEmpty() && new FolderTool(container).interrupt(inGuest)) {
      keep();
    }
  }

  @Override
  public void close() {
    hold.close();
  }
}
