package dev.rdmatrix.cli;

import static java.util.Objects.requireNonNull;

import dev.rdmatrix.bundle.Bundler;
import dev.rdmatrix.config.MatrixFile;
import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.rdma.DeviceChoice;
import dev.rdmatrix.report.LiveLines;
import dev.rdmatrix.report.PlanText;
import dev.rdmatrix.report.Terminal;
import dev.rdmatrix.results.Event;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.LatestRun;
import dev.rdmatrix.results.Redaction;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.Verdict;
import dev.rdmatrix.run.CellPlan;
import dev.rdmatrix.run.Run;
import dev.rdmatrix.run.Visit;
import dev.rdmatrix.run.Witness;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "run",
    description = "Builds the images, then runs the selected cells (all by default).",
    footer = {
      "  rdmatrix run --set pr -j 4",
      "  rdmatrix run OS=ubuntu 'RDMA_CORE_VER>=46'",
      "  rdmatrix run --cell 'OS=debian OS_VER=11 CC=clang' -v",
      "  rdmatrix run --failed --shell-on-failure",
      "",
      "Exit codes: 0 green, 1 a cell failed, 2 bad usage, 3 an error or nothing ran."
    })
final class RunCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;
  @Mixin private CellOptions cells = new CellOptions();
  @Mixin private AdditionOptions additions = new AdditionOptions();
  @Mixin private EngineOptions engine = new EngineOptions();
  @Mixin private DeviceOptions devices = new DeviceOptions();
  @Mixin private OutcomeOptions outcome = new OutcomeOptions();
  @Mixin private RepeatOption repeat = new RepeatOption();

  @Option(names = "--fail-fast", description = "Stop at the first cell that turns the run red.")
  private boolean failFast;

  @Option(
      names = "--bundle",
      paramLabel = "CELLS",
      description = "The cells that leave a bundle for `reproduce`: failed (default), all or none.")
  private Bundler.Scope bundles = Bundler.Scope.FAILED;

  @Option(names = "--bundle-image", description = "Put the cell's image into its bundle.")
  private boolean bundleImage;

  @Option(
      names = "--shell-on-failure",
      description = "Open a shell where a step fails, or run there the command that follows --.")
  private boolean shellOnFailure;

  private final Caller caller;

  RunCommand(Caller caller) {
    this.caller = caller;
  }

  @Override
  public Integer call() {
    Terminal terminal = caller.terminal();
    try (var live = new LiveLines(terminal)) {
      Events events = caller.events(engine.verbose, List.of(live));
      var running = new Running(caller, events, engine.checked(caller), outcome.baseline());
      DeviceChoice.Wishes wishes = devices.wishes(engine.network());
      int times = repeat.times();
      List<String> command = shellOnFailure ? Trailing.of(requireNonNull(spec)) : List.of();
      cells.dropLast(command.size());
      CellOptions.Chosen chosen = cells.choose(caller, events::warn);
      MatrixFile file = chosen.file();
      chosen
          .repeated()
          .filter(run -> !chosen.cells().isEmpty())
          .ifPresent(run -> additions.repeat(run, terminal));
      CellPlan.Additions added = additions.additions(file, caller.environment());
      List<CellPlan> plans = CellPlan.of(file, chosen.cells(), added, events::warn);
      if (plans.isEmpty()) {
        return Verdict.GREEN.exitCode();
      }
      Redaction redaction = Running.redaction(file, caller, events::warn);
      if (engine.dryRun) {
        outcome.checkUnused();
        terminal.data(PlanText.dryRun(plans, terminal.dataStyle()));
        return Verdict.GREEN.exitCode();
      }

      String id = RunFolder.newRunId();
      RunFolder folder = outcome.folder(file.folder(), id);
      // Only once it starts: a run that never did must not make --failed forget the one before.
      events.listen(
          event -> {
            if (event instanceof Event.RunStarted) {
              new LatestRun(caller.cache(), file.path()).remember(id, folder, added.given());
            }
          });
      try (var bundler = new Bundler(bundles, bundleImage, redaction, events::warn)) {
        var extras =
            new Run.Extras(
                failFast,
                times,
                cell -> rerun(file, cell),
                shellOnFailure
                    ? Optional.of(new Visit(false, command, new ProcessConsole(caller)))
                    : Optional.empty(),
                Witness.NONE,
                bundler::keep);
        return Verdict.of(
                running.execute(
                    new Run.Order(
                        id,
                        plans,
                        cells.whole(),
                        Optional.empty(),
                        folder,
                        wishes,
                        Running.source(file),
                        redaction,
                        extras)))
            .exitCode();
      }
    }
  }

  private String rerun(MatrixFile file, Cell cell) {
    return Running.commandLine(
        caller,
        "run",
        List.of(cells.words(file, cell), additions.words(), devices.words(), engine.words()));
  }
}
