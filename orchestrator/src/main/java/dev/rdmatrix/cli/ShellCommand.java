package dev.rdmatrix.cli;

import static java.util.Objects.requireNonNull;

import dev.rdmatrix.config.MatrixFile;
import dev.rdmatrix.config.Step;
import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.problem.NearName;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.rdma.DeviceChoice;
import dev.rdmatrix.report.LiveLines;
import dev.rdmatrix.report.PlanText;
import dev.rdmatrix.report.ProgressLines;
import dev.rdmatrix.report.Summary;
import dev.rdmatrix.report.Terminal;
import dev.rdmatrix.results.CacheFolder;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.Event;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.Redaction;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.RunRecord;
import dev.rdmatrix.results.Verdict;
import dev.rdmatrix.run.CellPlan;
import dev.rdmatrix.run.Reuse;
import dev.rdmatrix.run.Run;
import dev.rdmatrix.run.ShellVisit;
import dev.rdmatrix.run.Witness;
import dev.rdmatrix.run.Workbench;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "shell",
    description =
        "Opens a shell in one cell, with its source, environment and device. A command after -- runs instead.",
    footer = {
      "  rdmatrix shell debian-12-gcc-pkg",
      "  rdmatrix shell OS=fedora CC=clang --at test",
      "  rdmatrix shell --cell 'OS=debian' -- ibv_devinfo -v",
      "",
      "Exits as the shell does; with 1 when a step before it fails, and 3 after an error."
    })
final class ShellCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private CellOptions cells = new CellOptions();
  @Mixin private AdditionOptions additions = new AdditionOptions();
  @Mixin private EngineOptions engine = new EngineOptions();
  @Mixin private DeviceOptions devices = new DeviceOptions();
  @Mixin private CcacheOptions ccache = new CcacheOptions();

  @Option(
      names = "--at",
      paramLabel = "STEP",
      description =
          "Run the steps before this one, and take its user, folder, variables and device.")
  private @Nullable String at;

  private final Caller caller;

  ShellCommand(Caller caller) {
    this.caller = caller;
  }

  @Override
  public Integer call() {
    Terminal terminal = caller.terminal();
    List<String> command = Trailing.of(requireNonNull(spec));
    cells.dropLast(command.size());
    try (var live = new LiveLines(terminal)) {
      // The made-up last step and the cell's status would only mislead.
      var progress = new ProgressLines(terminal, engine.verbose);
      var visit = new ShellVisit(true, command, new ProcessConsole(caller, false));
      var events =
          new Events(
              List.of(
                  live,
                  event -> {
                    if (visit.exitCode().isEmpty() && !(event instanceof Event.RunStarted)) {
                      progress.accept(event);
                    }
                  }));
      CellOptions.Chosen chosen = cells.choose(caller, events::warn);
      if (chosen.cells().size() != 1) {
        throw Problem.usage(
                "a shell opens in one cell, and " + chosen.cells().size() + " are selected")
            .withHint(
                "give an id: " + NearName.list(chosen.cells().stream().map(Cell::id).toList()));
      }
      MatrixFile file =
          at == null ? chosen.file().withOnly(Step.forShell()) : chosen.file().upTo(at);
      List<CellPlan> plans =
          CellPlan.of(
              file, chosen.cells(), additions.additions(file, caller.environment()), events::warn);
      if (engine.dryRun) {
        terminal.data(PlanText.dryRun(plans, terminal.dataStyle()));
        return Verdict.GREEN.exitCode();
      }
      return caller.asLiveRun(() -> open(plans, visit, events));
    }
  }

  /**
   * This is no run of the cell, so its record is kept nowhere, and its logs only when no shell
   * opened.
   */
  private int open(List<CellPlan> plans, ShellVisit visit, Events events) {
    MatrixFile file = plans.get(0).file();
    Workbench.Options options = engine.checked(caller, file.registry());
    DeviceChoice.Wishes wishes = devices.wishes(engine.network());
    String id = RunFolder.newRunId();
    var folder = new RunFolder(CacheFolder.LOGS.in(caller.cache()).resolve("shell-" + id));
    Redaction redaction = plans.get(0).redaction(caller.environment(), events::warn);
    caller.terminal().hide(redaction::text);
    var run =
        new Run(
            new Run.Order(
                id,
                plans,
                false,
                Optional.empty(),
                folder,
                wishes,
                options.source(events),
                redaction,
                new Reuse(ccache.settings(), false, Reuse.NOTHING.startOrder()),
                new Run.Extras(
                    false,
                    1,
                    cell ->
                        caller.commandLine(
                            "run",
                            List.of(
                                cells.words(file, cell),
                                additions.words(),
                                devices.words(),
                                engine.words(),
                                List.of("--shell-on-failure"))),
                    Optional.of(visit),
                    Witness.NONE,
                    evidence -> Optional.empty())),
            events);
    caller.signals().onSignal(run::stop);
    try {
      RunRecord record = run.execute(() -> new Workbench(caller.connect(), id, options, events));
      CellRecord cell = record.cells().get(0);
      return visit
          .exitCode()
          .orElseGet(
              () -> {
                caller
                    .terminal()
                    .say(Summary.ofFailures(record.cells(), folder, caller.terminal().style()));
                return (cell.status().isFailure() ? Verdict.FAILED : Verdict.UNDECIDED).exitCode();
              });
    } finally {
      FileUtils.deleteQuietly(
          (visit.exitCode().isPresent() ? folder.path() : folder.results()).toFile());
    }
  }
}
