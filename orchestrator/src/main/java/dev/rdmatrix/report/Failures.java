package dev.rdmatrix.report;

import static java.util.stream.Collectors.joining;

import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.Lines;
import dev.rdmatrix.results.Status;
import dev.rdmatrix.results.StepRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** For each cell that went wrong: why, its log's last lines, and how to run it again. */
final class Failures {
  private static final int BACKTRACE_LINES = 12;

  private final RunFiles files;
  private final Style style;
  private final StringBuilder text = new StringBuilder();

  private Failures(RunFiles files, Style style) {
    this.files = files;
    this.style = style;
  }

  static String describe(List<CellRecord> cells, RunFiles files, Style style) {
    var failures = new Failures(files, style);
    // Cells that no step of their own brought down, such as those of one broken image, are told
    // once.
    Map<String, List<CellRecord>> groups = new LinkedHashMap<>();
    cells.stream()
        .filter(cell -> cell.status().isBad() && cell.status() != Status.CANCELLED)
        .forEach(
            cell ->
                groups
                    .computeIfAbsent(
                        cell.culprit()
                            .map(step -> step.log() != null ? step.log() : step.kernelLog())
                            .orElse(cell.reason() + "\n" + cell.imageLog()),
                        key -> new ArrayList<>())
                    .add(cell));
    groups.values().forEach(failures::add);
    return failures.text.toString();
  }

  private void add(List<CellRecord> cells) {
    CellRecord first = cells.get(0);
    String ids = cells.stream().map(CellRecord::id).collect(joining(", "));
    text.append('\n')
        .append(style.of(first.status(), Summary.status(first)))
        .append(' ')
        .append(style.bold(Lines.plain(ids)))
        .append('\n');
    Objects.toString(first.reason(), "")
        .lines()
        .forEach(line -> text.append("  ").append(Lines.plain(line)).append('\n'));
    Cause.of(first, files).ifPresent(cause -> addWhatTailsMiss(cause, first));
    first.culprit().ifPresent(this::addLogs);
    addLog("log", first.imageLog());
    addField("hint", first.hint());
    cells.forEach(this::addCommands);
  }

  private void addCommands(CellRecord cell) {
    addField("rerun", cell.rerun());
    files
        .find(cell.bundle())
        .ifPresent(bundle -> addField("reproduce", Reproduce.command(Summary.shortPath(bundle))));
  }

  /** A parallel build goes on long after its first error, and a backtrace has its point on top. */
  private void addWhatTailsMiss(Cause cause, CellRecord cell) {
    addField("cause", cause.lacking());
    Set<String> shown = new HashSet<>(cause.tail());
    cell.culprit().map(StepRecord::server).ifPresent(side -> shown.addAll(files.tail(side.log())));
    if (!cause.errors().isEmpty() && !shown.containsAll(cause.errors().get(0).excerpt())) {
      addField("first error", cause.errors().get(0).headline());
      addLines(cause.errors().get(0).excerpt());
      text.append("  ").append(style.dim(": ...")).append('\n');
    }
    if (!shown.containsAll(cause.backtrace())) {
      addLines(cause.backtrace().stream().limit(BACKTRACE_LINES).toList());
      text.append("  ").append(style.dim(": ...")).append('\n');
    }
  }

  private void addLogs(StepRecord step) {
    if (step.server() == null) {
      addLog("log", step.log());
    } else {
      addSide("server", step.server());
      addSide("client", step.client());
    }
    if (step.status() == Status.ERROR) {
      addLog("guest", step.kernelLog());
    } else if (step.kernelLog() != null) {
      addField("kernel log", path(step.kernelLog()));
    }
  }

  private void addSide(String name, StepRecord.@Nullable Side side) {
    addField(
        name,
        side == null ? "not started" : Objects.toString(side.ending(), "its end was not seen"));
    addLog("log", side == null ? null : side.log());
  }

  private void addLog(String label, @Nullable String log) {
    if (log == null) {
      return;
    }
    addLines(files.tail(log));
    addField(label, path(log));
  }

  private String path(String log) {
    return files.find(log).map(Summary::shortPath).orElse(log);
  }

  private void addLines(List<String> lines) {
    lines.forEach(
        line -> text.append("  ").append(style.dim("|")).append(' ').append(line).append('\n'));
  }

  private void addField(String label, @Nullable String value) {
    if (value != null) {
      text.append("  ")
          .append(style.bold(label + ":"))
          .append(' ')
          .append(value.lines().map(Lines::plain).collect(joining("\n")))
          .append('\n');
    }
  }
}
