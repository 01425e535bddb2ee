package dev.rdmatrix.run;

import static java.util.stream.Collectors.joining;

import dev.rdmatrix.image.Layout;
import dev.rdmatrix.matrix.Word;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What speaks against excusing a script's exit code; see dockerfiles/cell/watch-suite.sh. */
final class SuiteWatch {
  private static final Pattern REPORT = Pattern.compile("\nRDMATRIX_OBJECTION=([^\n]*)\n");

  private SuiteWatch() {}

  /** The script's lines keep their numbers. */
  static String around(String script, List<String> resultPaths) {
    String start =
        Stream.concat(
                Stream.of(".", Layout.file("watch-suite.sh"), Layout.SOURCE), resultPaths.stream())
            .map(Word::quote)
            .collect(joining(" "));
    return start + "; " + script + "\n\nrdmatrix_end \"$?\"\n";
  }

  static Optional<String> objectionIn(String handedOn) {
    return REPORT.matcher(handedOn).results().map(found -> found.group(1)).findFirst();
  }

  /** What the script itself wrote to RDMATRIX_ENV. */
  static String leftOutOf(String handedOn) {
    return REPORT.matcher(handedOn).replaceAll("");
  }
}
