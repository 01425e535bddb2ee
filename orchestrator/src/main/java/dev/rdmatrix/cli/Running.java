package dev.rdmatrix.cli;

import static java.util.stream.Collectors.joining;

import dev.rdmatrix.config.Privacy;
import dev.rdmatrix.matrix.Word;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.problem.Warning;
import dev.rdmatrix.report.CellLogs;
import dev.rdmatrix.report.JUnitReport;
import dev.rdmatrix.report.Summary;
import dev.rdmatrix.report.github.ActionsReport;
import dev.rdmatrix.report.github.StepGroups;
import dev.rdmatrix.report.html.HtmlReport;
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
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The reports of a run, for each command that has one.
 *
 * @param source the folder that is run, where that is on this machine
 */
record Running(Caller caller, Events events, Optional<RunRecord> baseline, Optional<Path> source) {
  /** Takes the action that ends a run, to call it with a reason when the time comes. */
  interface Stops {
    void by(Consumer<String> action);
  }

  record Done(RunRecord record, RunFolder folder) {}

  RunRecord execute(Run.Order order, Workbench.Options options, Stops stops) {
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
    var run = new Run(order, events);
    stops.by(run::stop);
    return reported(order.folder(), () -> run.execute(() -> Threads.await(bench)));
  }

  /** The work must end its events with the run's end. */
  RunRecord reported(RunFolder folder, Supplier<RunRecord> work) {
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
