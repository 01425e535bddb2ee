package dev.rdmatrix.bundle;

import dev.rdmatrix.image.ImageRequest;
import dev.rdmatrix.image.ImageStore;
import dev.rdmatrix.image.Layer;
import dev.rdmatrix.image.Layout;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.results.Secrets;
import dev.rdmatrix.run.Evidence;
import dev.rdmatrix.run.SourceRequest;
import dev.rdmatrix.source.Packed;
import dev.rdmatrix.source.Scratch;
import dev.rdmatrix.source.Snapshot;
import dev.rdmatrix.source.TarReader;
import dev.rdmatrix.source.Tree;
import dev.rdmatrix.source.Upstream;
import dev.rdmatrix.tasks.Once;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The parts that a run's bundles have in common: sources, contexts and images, each compressed
 * once.
 */
final class SharedParts implements AutoCloseable {
  /** {@code untracked} names the project's files in it that git does not track. */
  record Taken(List<Part> parts, List<String> untracked) {}

  private final Secrets secrets;
  private final Scratch scratch = new Scratch();
  private final Once<List<Object>, Taken> taken = new Once<>();

  SharedParts(Secrets secrets) {
    this.secrets = secrets;
  }

  Taken source(Evidence evidence) {
    return taken.get(List.of(evidence.plan().source()), () -> packSource(evidence));
  }

  Taken context(Layer layer, int index, ImageRequest request) {
    return taken.get(List.of(index, layer.digest()), () -> packContext(layer, index, request));
  }

  List<Part> image(String id, ImageStore images) {
    return taken.get(
            List.of(id),
            () -> {
              try (var saved = new Scratch()) {
                Tree image = new Tree().add(Manifest.IMAGE, images.save(id, saved));
                return new Taken(
                    List.of(
                        new Part(
                            scratch.append(
                                gzip -> Part.compress(gzip, raw -> image.packPart(raw, "", 0))),
                            List.of(),
                            Map.of())),
                    List.of());
              }
            })
        .parts;
  }

  private Taken packSource(Evidence evidence) {
    try (var unpacked = new Scratch()) {
      String root = Layout.SOURCE.substring(1);
      Tree files = unpack(evidence.source().get().tar(), unpacked).below(root);
      Tree history =
          evidence
              .source()
              .get()
              .history()
              .map(tar -> unpack(tar, unpacked).below(root + "/.git"))
              .orElseGet(Tree::new);
      return new Taken(
          List.of(
              Part.of(Manifest.SOURCE, files, secrets, scratch),
              Part.of(Manifest.HISTORY, history, secrets, scratch)),
          untracked(evidence.plan().source(), files));
    }
  }

  private Taken packContext(Layer layer, int index, ImageRequest request) {
    try (var unpacked = new Scratch();
        Packed tar = layer.context().get()) {
      Tree files = unpack(tar, unpacked);
      return new Taken(
          List.of(Part.of(Manifest.context(index), files, secrets, scratch)),
          index == 0 && request.recipe() instanceof ImageRequest.Own own
              ? untracked(
                  own.context(),
                  files.only(
                      name -> Files.exists(own.context().resolve(name), LinkOption.NOFOLLOW_LINKS)))
              : List.of());
    }
  }

  /** A tarball's files are no news; those that were added to it may be. */
  private List<String> untracked(SourceRequest source, Tree files) {
    Set<String> added = Snapshot.files(source.files()).names();
    return Stream.concat(
            source.upstream() instanceof Upstream.Folder own
                ? untracked(own.folder(), files.only(name -> !added.contains(name))).stream()
                : Stream.empty(),
            added.isEmpty()
                ? Stream.empty()
                : untracked(source.project(), files.only(added::contains)).stream())
        .toList();
  }

  private List<String> untracked(Path folder, Tree files) {
    return Snapshot.untracked(folder, files).stream().map(secrets::hide).toList();
  }

  private static Tree unpack(Packed tar, Scratch into) {
    try {
      return TarReader.read(new BufferedInputStream(tar.open()), into);
    } catch (IOException e) {
      throw Problem.io("put the files into a bundle", e);
    }
  }

  @Override
  public void close() {
    scratch.close();
  }
}
