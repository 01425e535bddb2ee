package dev.rdmatrix.cli;

import dev.rdmatrix.report.LiveLines;
import dev.rdmatrix.results.CacheFolder;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.Verdict;
import dev.rdmatrix.run.CellPlan;
import dev.rdmatrix.run.ImageSurvey;
import dev.rdmatrix.run.Workbench;
import java.util.List;

/** What {@code build} and {@code features} share: getting the cells' images, with no run. */
final class Surveying {
  private Surveying() {}

  static List<CellRecord> survey(
      Caller caller, EngineOptions engine, List<CellPlan> plans, ImageSurvey.Depth depth) {
    try (var live = new LiveLines(caller.terminal())) {
      var survey = new ImageSurvey();
      caller.signals().onSignal(survey::stop);
      Workbench.Options options = engine.checked(caller, plans.get(0).file().registry());
      return caller.asLiveRun(
          () -> {
            try (var bench =
                new Workbench(
                    caller.connect(),
                    RunFolder.newRunId(),
                    options,
                    caller.events(engine.verbose, List.of(live)))) {
              return survey.prepare(plans, bench, CacheFolder.LOGS.in(caller.cache()), depth);
            }
          });
    }
  }

  /** A cell that would fail is an answer; only one that could not be looked at is a fault. */
  static int exitCode(List<CellRecord> cells) {
    return (cells.stream().anyMatch(CellRecord::isUndecided) ? Verdict.UNDECIDED : Verdict.GREEN)
        .exitCode();
  }
}
