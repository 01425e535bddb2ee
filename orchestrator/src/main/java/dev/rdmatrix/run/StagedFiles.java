package dev.rdmatrix.run;

import dev.rdmatrix.engine.Captured;
import dev.rdmatrix.engine.Container;
import dev.rdmatrix.image.Layout;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.source.Unpacker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The files in a cell's source that some patterns match, by dockerfiles/cell/stage-files.sh. */
record StagedFiles(Container container, String stage, Unpacker.Limit limit, List<String> patterns) {
  /** The script says what each means. */
  enum Which {
    ALL,
    NOTE,
    NEW
  }

  /** The patterns that matched nothing, and those that were copied only in part, and why. */
  record Gaps(List<String> missing, List<String> partial, String complaint) {}

  /** As root, who can read what a root step wrote. */
  Gaps gather(Which which) {
    List<String> command =
        new ArrayList<>(
            Layout.script(
                "stage-files.sh",
                which.name().toLowerCase(Locale.ROOT),
                stage,
                Long.toString(limit.bytes())));
    command.addAll(patterns);
    Captured said = Captured.run(container, Layout.chore(command, Layout.ROOT));
    String bytes = said.fields().getOrDefault("bytes", "");
    if (!said.finished() || !bytes.matches("\\d{1,18}")) {
      throw Problem.machinery("cannot collect " + limit.what() + ": " + said.complaint());
    }
    limit.check(Long.parseLong(bytes), 0);
    return new Gaps(marked(said, "missing"), marked(said, "partial"), said.complaint());
  }

  /** Copies what was gathered below {@code folder}, and returns what the writer kept. */
  List<Path> fetch(Path folder, Unpacker.Writer writer) {
    return container.copyOut(stage, tar -> Unpacker.unpack(tar, folder, limit, writer));
  }

  private List<String> marked(Captured said, String mark) {
    return IntStream.range(0, patterns.size())
        .filter(index -> said.fields().containsKey(mark + index))
        .mapToObj(patterns::get)
        .toList();
  }
}
