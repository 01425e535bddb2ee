package dev.rdmatrix.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rdmatrix.image.Blueprint;
import dev.rdmatrix.image.Layer;
import dev.rdmatrix.problem.NearName;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.problem.Warning;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.Redaction;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.Status;
import dev.rdmatrix.results.StoredJson;
import dev.rdmatrix.results.WholeFile;
import dev.rdmatrix.run.CellPlan;
import dev.rdmatrix.run.Evidence;
import dev.rdmatrix.source.Tree;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Makes the bundles of one run. */
public final class Bundler implements AutoCloseable {
  /** Which cells get one. */
  public enum Scope {
    FAILED,
    ALL,
    NONE
  }

  private final Scope scope;
  private final boolean withImage;
  private final Redaction redaction;
  private final Consumer<Warning> warnings;
  private final SharedParts shared;

  public Bundler(Scope scope, boolean withImage, Redaction redaction, Consumer<Warning> warnings) {
    this.scope = scope;
    this.withImage = withImage;
    this.redaction = redaction;
    this.warnings = warnings;
    shared = new SharedParts(redaction.secrets());
  }

  /** A cancelled cell gets none: whoever stopped the run is waiting. */
  public Optional<Path> keep(Evidence evidence) {
    Status status = evidence.cell().status();
    if (scope == Scope.NONE
        || status == Status.CANCELLED
        || (scope == Scope.FAILED && !status.isBad())) {
      return Optional.empty();
    }
    Path file = evidence.folder().bundle(evidence.cell().id());
    try {
      return Optional.of(
          WholeFile.write(
              file,
              part -> {
                try (var out = new BufferedOutputStream(new FileOutputStream(part.toFile()))) {
                  write(evidence, out);
                }
              }));
    } catch (IOException e) {
      throw Problem.io("write " + file, e);
    } catch (UncheckedIOException e) {
      throw Problem.io("write " + file, new IOException(e.getMessage(), e));
    }
  }

  private void write(Evidence evidence, OutputStream out) throws IOException {
    CellPlan plan = evidence.plan();
    Blueprint blueprint = evidence.images().blueprint(plan.image());
    List<SharedParts.Taken> all = new ArrayList<>(List.of(shared.source(evidence)));
    List<Manifest.Stage> stages = new ArrayList<>();
    for (Layer layer : blueprint.layers()) {
      String lost = null;
      int index = stages.size();
      try {
        all.add(shared.context(layer, index, plan.image()));
      } catch (Problem problem) {
        lost = redaction.text(String.valueOf(problem.getMessage()));
      }
      stages.add(new Manifest.Stage(layer.title(), layer.dockerfile(), layer.arguments(), lost));
    }
    List<Part> parts = all.stream().flatMap(each -> each.parts().stream()).toList();
    Manifest manifest =
        manifest(
            evidence,
            blueprint,
            stages,
            parts,
            all.stream().flatMap(each -> each.untracked().stream()).toList());
    byte[] about = StoredJson.text(manifest).getBytes(UTF_8);
    byte[] matrix = plan.file().content();
    if (redaction.secrets().occurIn(new ByteArrayInputStream(about))
        || redaction.secrets().occurIn(new ByteArrayInputStream(matrix))) {
      throw Problem.machinery("the matrix file, the cell or a value of --env holds a secret")
          .withHint("have the steps read it from its variable");
    }
    Part.compress(
        out,
        raw ->
            new Tree()
                .add(Manifest.NAME, about, 0644)
                .add(Manifest.MATRIX, matrix, 0644)
                .packPart(raw, "", 0));
    for (Part part : parts) {
      part.gzip().open().transferTo(out);
    }
    Part.compress(out, raw -> runFiles(evidence).packPart(raw, "", 0));
    for (Part part : image(evidence, manifest)) {
      part.gzip().open().transferTo(out);
    }
    Part.compress(out, raw -> new Tree().add(Manifest.END, new byte[0], 0644).pack(raw, "", 0));
    tell(manifest);
  }

  private List<Part> image(Evidence evidence, Manifest manifest) {
    if (!withImage || evidence.image().isEmpty()) {
      return List.of();
    }
    if (manifest.withheld().stream().anyMatch(name -> name.startsWith("layers/"))) {
      warnings.accept(
          new Warning(
              "the image is left out of the bundle, since a file that was withheld may be in it",
              "leave that file out with .dockerignore"));
      return List.of();
    }
    return shared.image(evidence.image().orElseThrow().id(), evidence.images());
  }

  private Manifest manifest(
      Evidence evidence,
      Blueprint blueprint,
      List<Manifest.Stage> stages,
      List<Part> parts,
      List<String> untracked) {
    CellPlan plan = evidence.plan();
    Map<String, String> links = new TreeMap<>();
    parts.forEach(part -> links.putAll(part.links()));
    return new Manifest(
        Manifest.VERSION,
        plan.cell().declared(),
        plan.additions().given(),
        plan.additions().forced(),
        Stream.concat(
                plan.additions().passed().keySet().stream(),
                redaction.secrets().values().keySet().stream())
            .toList(),
        evidence.wishes().mode().word(),
        evidence.wishes().network().orElse(null),
        evidence.device(),
        new Manifest.Recipe(
            blueprint.title(),
            blueprint.bases(),
            blueprint.namesItsBases(),
            blueprint.installsRdmaCore(),
            blueprint.namesItsBases() || !plan.image().setup().isEmpty(),
            stages),
        evidence
            .image()
            .map(
                image ->
                    new Manifest.Image(
                        image.id(),
                        image.image().name(),
                        image.content(),
                        evidence.images().runner(plan.image().cc()),
                        image.bases(),
                        image.facts().packages()))
            .orElse(null),
        plan.container().securityOptions().stream()
            .filter(option -> option.startsWith("seccomp="))
            .map(option -> option.substring("seccomp=".length()))
            .reduce((first, last) -> last)
            .orElse(null),
        untracked,
        parts.stream().flatMap(part -> part.withheld().stream()).toList(),
        links);
  }

  private Tree runFiles(Evidence evidence) {
    RunFolder folder = evidence.folder();
    CellRecord cell = evidence.cell();
    Tree files =
        new Tree()
            .add(
                Manifest.RESULTS,
                StoredJson.text(evidence.run().with(evidence.source().get().record()).ended(null))
                    .getBytes(UTF_8),
                0644);
    if (cell.imageLog() != null && redaction.hasPatterns()) {
      redaction.rewrite(folder.path().resolve(cell.imageLog()));
    }
    Stream.concat(
            Stream.of(folder.relative(folder.cell(cell.id()))), Stream.ofNullable(cell.imageLog()))
        .flatMap(below -> folder.files(below).stream())
        .forEach(name -> files.add(Manifest.RUN + "/" + name, folder.path().resolve(name)));
    return files;
  }

  private void tell(Manifest manifest) {
    if (!manifest.untracked().isEmpty()) {
      warnings.accept(
          new Warning(
              "the bundle holds files that git does not track: "
                  + NearName.list(manifest.untracked().stream().distinct().toList()),
              "look before you share it; its " + Manifest.NAME + " lists them all"));
    }
    if (!manifest.withheld().isEmpty()) {
      warnings.accept(
          new Warning(
              "the bundle lacks files that hold a secret: " + NearName.list(manifest.withheld()),
              "have git ignore them, if the steps do not need them"));
    }
  }

  @Override
  public void close() {
    shared.close();
  }
}
