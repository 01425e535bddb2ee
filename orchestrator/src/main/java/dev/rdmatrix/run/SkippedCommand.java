package dev.rdmatrix.run;

import dev.rdmatrix.image.Layout;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a script would have run after its failure; see dockerfiles/cell/name-skipped.sh. */
final class SkippedCommand {
  private static final Pattern REPORT = Pattern.compile("\nRDMATRIX_SKIPPED=([^\n]*)\n");

  private SkippedCommand() {}

  /** The script's lines keep their numbers. */
  static String watchedIn(String script) {
    return ". " + Layout.file("name-skipped.sh") + "; " + script + "\n\nrdmatrix_end \"$?\"\n";
  }

  static Optional<String> namedIn(String handedOn) {
    return REPORT.matcher(handedOn).results().map(found -> found.group(1)).findFirst();
  }

  /** What the script itself wrote to RDMATRIX_ENV. */
  static String leftOutOf(String handedOn) {
    return REPORT.matcher(handedOn).replaceAll("");
  }
}
