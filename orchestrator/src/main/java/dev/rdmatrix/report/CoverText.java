package dev.rdmatrix.report;

import dev.rdmatrix.results.Coverage;
import dev.rdmatrix.results.RunRecord;
import java.util.List;

/** What a run says of its {@code cover} rules. */
public final class CoverText {
  private CoverText() {}

  public static String of(RunRecord run, Style style) {
    RunRecord.Cover cover = run.cover();
    if (cover == null) {
      return "";
    }
    var text = new StringBuilder("\n");
    for (Coverage rule : cover.rules()) {
      if (rule.met()) {
        text.append(
            "cover: %s is on in %s, and off in %s\n"
                .formatted(rule.name(), side(rule.on(), run, style), side(rule.off(), run, style)));
        continue;
      }
      String missing =
          rule.on().isEmpty() && rule.off().isEmpty()
              ? "on or off"
              : rule.on().isEmpty() ? "on" : "off";
      String fact = "no passing cell has " + rule.name() + " " + missing;
      String path =
          missing.equals("on")
              ? "the path with it is"
              : missing.equals("off") ? "the path without it is" : "both of its paths are";
      text.append(
          cover.judged()
              ? style.red("cover:")
                  + " "
                  + fact
                  + ", so "
                  + path
                  + " no longer tested\n  "
                  + style.bold("hint:")
                  + " add or mend such a cell; `rdmatrix features` shows what each has\n"
              : style.yellow("cover:")
                  + " "
                  + fact
                  + " (not judged: that takes a verdict on every cell of the matrix or a set)\n");
    }
    return text.toString();
  }

  private static String side(List<String> ids, RunRecord run, Style style) {
    long skipping =
        run.cells().stream()
            .filter(cell -> ids.contains(cell.id()) && Summary.skippedSteps(cell) > 0)
            .count();
    return Style.count(ids.size(), "passing cell")
        + (skipping == 0 ? "" : style.yellow(" (" + skipping + " of them skipped steps)"));
  }
}
