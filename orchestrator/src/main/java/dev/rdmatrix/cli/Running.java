package dev.rdmatrix.cli;

import static java.util.stream.Collectors.joining;

import dev.rdmatrix.config.Privacy;
import dev.rdmatrix.matrix.Word;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.problem.Warning;
import dev.rdmatrix.report.CellLogs;
import dev.rdmatrix.report.github.StepGroups;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.Redaction;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.RunRecord;
import dev.rdmatrix.results.Secrets;
import dev.rdmatrix.run.CellPlan;
import dev.rdmatrix.run.Run;
import dev.rdmatrix.run.SourceRequest;
import dev.rdmatrix.run.Workbench;
import dev.rdmatrix.source.Downloads;
import dev.rdmatrix.source.Proxies;
import dev.rdmatrix.source.Snapshot;
import dev.rdmatrix.tasks.Threads;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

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

  static Redaction redaction(CellPlan plan, Caller caller, Consumer<Warning> warnings) {
    Privacy privacy = plan.file().privacy();
    Secrets secrets = Secrets.of(privacy.secrets(), caller.environment(), warnings);
    plan.additions()
        .given()
        .forEach(
            (name, value) -> {
              if (!secrets.hide(value).equals(value)) {
                throw Problem.usage(
                        "the value of --env " + name + " holds a secret, and would be recorded")
                    .withHint("make " + name + " a secret too, or put it together in the step");
              }
            });
    return Redaction.of(privacy.redact(), secrets);
  }

  static Function<SourceRequest, Snapshot> source(Workbench.Options options, Events events) {
    var downloads = new Downloads(options.cache(), Proxies.from(options.environment()), events);
    return request -> request.take(downloads, options.pull());
  }

  static String commandLine(Caller caller, String command, List<List<String>> words) {
    return Stream.concat(Stream.of(caller.command(), command), words.stream().flatMap(List::stream))
        .map(Word::quote)
        .collect(joining(" "));
  }
}
