package dev.rdmatrix.run;

import dev.rdmatrix.image.CellImage;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.Status;
import dev.rdmatrix.results.StepRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** Runs a cell as often as --repeat says, each time in a new container. */
final class Repeats {
  /** The first of the worst runs, and its device. */
  record Result(CellRecord cell, Map<String, String> device) {}

  /** An error goes before a failure that is allowed, since nothing excuses it. */
  private static final Comparator<Result> WORST_FIRST =
      Comparator.<Result, Boolean>comparing(result -> !result.cell.spoilsRun())
          .thenComparing(result -> result.cell.status());

  private Repeats() {}

  static Result run(CellPlan plan, Future<CellImage> image, CellRun.Shared shared) {
    Run.Extras extras = shared.order().extras();
    List<Result> results = new ArrayList<>();
    for (boolean more = true; more; ) {
      var run = new CellRun(plan, shared, results.size() + 1);
      CellRecord cell = run.run(image);
      results.add(new Result(cell, run.device()));
      more =
          results.size() < extras.repeat()
              && cell.steps() != null
              && cell.status() != Status.CANCELLED
              && !(extras.failFast() && cell.spoilsRun());
    }
    Result worst = results.stream().min(WORST_FIRST).orElseThrow();
    List<CellRecord.Repeat> all =
        results.stream()
            .map(Result::cell)
            .map(
                cell ->
                    new CellRecord.Repeat(
                        cell.status(),
                        cell.reason(),
                        cell.seconds(),
                        cell.culprit().map(StepRecord::log).orElse(null)))
            .toList();
    return extras.repeat() == 1
        ? worst
        : new Result(worst.cell.edited(copy -> copy.repeats = all), worst.device);
  }
}
