package dev.rdmatrix.scaffold;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.List;
import java.util.Map;

/** Pieces of JSON with comments, laid out for a person to edit. */
final class Jsonc {
  private Jsonc() {}

  static String text(String value) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(value)) + '"';
  }

  static String list(List<String> values) {
    return values.stream().map(Jsonc::text).collect(joining(", ", "[", "]"));
  }

  static String members(Map<String, String> members) {
    return members.entrySet().stream()
        .map(member -> text(member.getKey()) + ": " + text(member.getValue()))
        .collect(joining(", "));
  }

  /** A line break in the user's own text would end the comment. */
  static String comment(String text) {
    return "// " + text.replaceAll("\\p{Cc}+", " ");
  }

  /** Lines between two brackets, one step further in. Each line brings its own comma. */
  static String block(String open, List<String> lines, String close) {
    String indented = String.join("\n", lines).replaceAll("(?md)^(?=.)", "  ");
    return open + "\n" + indented.replaceFirst(",\\z", "") + "\n" + close;
  }
}
