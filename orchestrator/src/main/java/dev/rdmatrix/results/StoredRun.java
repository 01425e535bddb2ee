package dev.rdmatrix.results;

import dev.rdmatrix.problem.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A run's folder and its record, as found on disk. Anyone may have written it. */
public record StoredRun(RunFolder folder, RunRecord record) {
  /** As deep as a CI's download of several jobs' folders goes. */
  private static final int DEEPEST = 4;

  private static final long LARGEST = 1L << 30;

  /** Takes a run's folder, or its results.json. */
  public static StoredRun open(Path path) {
    boolean isFolder = Files.isDirectory(path);
    Path absolute = path.toAbsolutePath().normalize();
    var folder = new RunFolder(isFolder ? absolute : absolute.resolveSibling(""));
    Path file = isFolder ? path.resolve(RunFolder.RESULTS) : path;
    if (!Files.isRegularFile(file)) {
      throw Problem.usage("there is no run at " + path)
          .withHint("name a run's folder, the one with " + RunFolder.RESULTS);
    }
    if (file.toFile().length() > LARGEST) {
      throw Problem.usage(file + " is larger than 1 GiB")
          .withHint("split the run with --shard, and report on each part by itself");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new StoredRun(folder, parse(in));
    } catch (IOException e) {
      throw Problem.usage("cannot read " + file + ": " + Problem.describe(e))
          .withHint("get it anew; for a newer format, upgrade rdmatrix");
    }
  }

  /** Its record, with paths that start at a folder above its own. */
  public RunRecord within(RunFolder outer) {
    return RecordTexts.withPaths(
        record, RunRecord.class, path -> outer.relative(folder.path().resolve(path)));
  }

  /** The run here, or else those in the folders below. */
  public static List<StoredRun> find(Path path) {
    return Files.isDirectory(path) ? find(path, DEEPEST) : List.of(open(path));
  }

  private static List<StoredRun> find(Path folder, int depth) {
    if (Files.exists(folder.resolve(RunFolder.RESULTS))) {
      return List.of(open(folder));
    }
    try (Stream<Path> children = Files.list(folder)) {
      return children
          .filter(child -> depth > 0 && Files.isDirectory(child))
          .sorted()
          .flatMap(child -> find(child, depth - 1).stream())
          .toList();
    } catch (IOException e) {
      throw Problem.io("list " + folder, e);
    }
  }

  public static RunRecord parse(InputStream in) throws IOException {
    RunRecord run = StoredJson.readVersioned(in, RunRecord.VERSION, RunRecord.class);
    if (!run.run().matches("\\w[\\w.-]*")) {
      throw new IOException("its run has no usable id");
    }
    List<String> outside = new ArrayList<>();
    RecordTexts.withPaths(
        run,
        RunRecord.class,
        path -> {
          if (path.matches("(?s)/.*|(.*/)?\\.\\.(/.*)?|.*\\x00.*")) {
            outside.add(path);
          }
          return path;
        });
    if (!outside.isEmpty()) {
      throw new IOException("the path \"" + outside.get(0) + "\" leads outside its folder");
    }
    return run;
  }
}
