package dev.rdmatrix.run.step;

import static java.util.stream.Collectors.joining;

import dev.rdmatrix.image.CellImageLayout;
import dev.rdmatrix.matrix.Word;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What speaks against excusing a script's exit code; see dockerfiles/cell/watch-suite.sh. */
final class SuiteWatch {
  private static final Pattern REPORT = Pattern.compile("\nRDMATRIX_WATCH=([^\n]*)\n");

  /** An exit with 0 needs no excuse. */
  private static final Pattern EXIT = Pattern.compile("\\b(exit(?! +0\\b)|exec)\\b");

  private static final String NO_COMMAND = "(?:[\\s;}]|fi\\b|#.*)*+";
  private static final String ARGUMENTS = "(?:[<>]&|\\$\\(\\([^)]*+|[^;&|])*+";

  private SuiteWatch() {}

  /** The script's lines keep their numbers. */
  static String around(String script, List<String> resultPaths) {
    String start =
        Stream.concat(
                Stream.of(
                    ".",
                    CellImageLayout.file("watch-suite.sh"),
                    Integer.toString(exitLine(script)),
                    CellImageLayout.SOURCE),
                resultPaths.stream())
            .map(Word::quote)
            .collect(joining(" "));
    return start + "; " + script + "\n\nrdmatrix_end \"$?\"\n";
  }

  /** The line of the script's last command if that is the line's first exit or exec, or else 0. */
  private static int exitLine(String script) {
    List<String> lines = script.lines().toList();
    int number = lines.size();
    while (number > 0 && lines.get(number - 1).matches(NO_COMMAND)) {
      number--;
    }
    String line = number == 0 ? "" : lines.get(number - 1);
    Matcher exit = EXIT.matcher(line);
    return exit.find() && line.substring(exit.end()).matches(ARGUMENTS + NO_COMMAND) ? number : 0;
  }

  /**
   * Silence is one too: a script can leave by an exit, or by an error of bash's, that no trap sees.
   */
  static Optional<String> objectionIn(String envFile) {
    List<String> said = REPORT.matcher(envFile).results().map(found -> found.group(1)).toList();
    return said.stream()
        .filter(line -> !line.matches("end|subshell"))
        .findFirst()
        .or(
            () ->
                Optional.of("the script exited before its last command")
                    .filter(unused -> !said.contains("end")));
  }

  /** What the script itself wrote to RDMATRIX_ENV. */
  static String leftOutOf(String envFile) {
    return REPORT.matcher(envFile).replaceAll("");
  }
}
