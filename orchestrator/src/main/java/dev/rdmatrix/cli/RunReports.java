package dev.rdmatrix.cli;

import dev.rdmatrix.report.JUnitReport;
import dev.rdmatrix.report.Summary;
import dev.rdmatrix.report.github.ActionsReport;
import dev.rdmatrix.report.html.HtmlReport;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.RunRecord;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The reports of a run, for each command that has one.
 *
 * @param source the folder that is run, where that is on this machine
 */
record RunReports(
    Caller caller, Events events, Optional<RunRecord> baseline, Optional<Path> source) {
  /** The work must end its events with the run's end. */
  RunRecord around(RunFolder folder, Supplier<RunRecord> work) {
    events.listen(new JUnitReport(folder));
    events.listen(new HtmlReport(folder, baseline));
    RunRecord record = work.get();
    if (Watch.STALE.equals(record.reason())) {
      return record;
    }
    caller.terminal().data(Summary.ofRun(record, folder, baseline, caller.terminal().dataStyle()));
    if (caller.inActions()) {
      new ActionsReport(caller.terminal(), caller.environment())
          .write(record, folder, baseline, source);
    }
    return record;
  }
}
