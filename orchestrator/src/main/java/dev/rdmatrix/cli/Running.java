package dev.rdmatrix.cli;

import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.report.CellLogs;
import dev.rdmatrix.report.github.StepGroups;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.RunRecord;
import dev.rdmatrix.run.Run;
import dev.rdmatrix.run.Workbench;
import dev.rdmatrix.tasks.Threads;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Carries out a run in this process. */
record Running(RunReports reports) {
  /** Takes the action that ends a run, to call it with a reason when the time comes. */
  interface Stops {
    void by(Consumer<String> action);
  }

  record Done(RunRecord record, RunFolder folder) {}

  RunRecord execute(Run.Order order, Workbench.Options options, Stops stops) {
    Caller caller = reports.caller();
    Events events = reports.events();
    caller.terminal().hide(order.redaction()::text);
    events.listen(new CellLogs(order.folder()));
    if (caller.inActions()) {
      events.listen(new StepGroups(caller.terminal(), order.folder(), order.redaction()));
    }
    // Most of connecting is loading classes, which can go on while the run gets ready.
    Future<Workbench> bench =
        Threads.detached(
            "connect",
            () -> new Workbench(caller.connect(), order.id(), options, events).askingAhead());
    Run run;
    try {
      run = new Run(order, events);
    } catch (RuntimeException e) {
      discard(bench);
      throw e;
    }
    stops.by(run::stop);
    return reports.around(order.folder(), () -> run.execute(() -> Threads.await(bench)));
  }

  private static void discard(Future<Workbench> bench) {
    try {
      Threads.await(bench).close();
    } catch (Problem neverConnected) {
      // There is nothing to close.
    }
  }
}
