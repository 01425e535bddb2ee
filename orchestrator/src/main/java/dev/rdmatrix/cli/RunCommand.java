package dev.rdmatrix.cli;

import static java.util.Objects.requireNonNull;

import dev.rdmatrix.bundle.Bundler;
import dev.rdmatrix.config.MatrixFile;
import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.rdma.DeviceChoice;
import dev.rdmatrix.report.LiveLines;
import dev.rdmatrix.report.PlanText;
import dev.rdmatrix.report.Terminal;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.LatestRun;
import dev.rdmatrix.results.PastCells;
import dev.rdmatrix.results.Redaction;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.Verdict;
import dev.rdmatrix.run.CellPlan;
import dev.rdmatrix.run.Reuse;
import dev.rdmatrix.run.Run;
import dev.rdmatrix.run.ShellVisit;
import dev.rdmatrix.run.Witness;
import dev.rdmatrix.run.Workbench;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
      "  rdmatrix run --watch --incremental",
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
  @Mixin private CcacheOptions ccache = new CcacheOptions();
  @Mixin private ShardOptions shards = new ShardOptions();
  @Mixin private SlurmOptions slurm = new SlurmOptions();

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

  @Option(
      names = "--incremental",
      description = "Keep each cell's work folder between runs, and send only what changed.")
  private boolean incremental;

  @Option(
      names = "--watch",
      description = "Run again on each save, and drop the run that it made stale.")
  private boolean watch;

  private final Caller caller;

  RunCommand(Caller caller) {
    this.caller = caller;
  }

  @Override
  public Integer call() {
    slurm.check(shards.given(), shellOnFailure);
    List<String> command = shellOnFailure ? Trailing.of(requireNonNull(spec)) : List.of();
    cells.dropLast(command.size());
    if (!watch) {
      return runOnce(command, caller.signals()::onSignal)
          .map(done -> Verdict.of(done.record()))
          .orElse(Verdict.GREEN)
          .exitCode();
    }
    Stream.of("--out", "--failed", "--dry-run", "--slurm", "--shard", "--shell-on-failure")
        .filter(requireNonNull(spec).commandLine().getParseResult()::hasMatchedOption)
        .findFirst()
        .ifPresent(
            option -> {
              throw Problem.usage("--watch does not go with " + option)
                  .withHint("leave one of them out");
            });
    new Watch(caller, this::inputs).run(stops -> runOnce(command, stops).orElseThrow());
    return Verdict.UNDECIDED.exitCode();
  }

  private Set<Path> inputs() {
    CellOptions.Chosen chosen = cells.choose(caller, saidByTheRun -> {});
    return CellPlan.of(
            chosen.file(),
            chosen.cells(),
            additions.additions(chosen.file(), caller.environment()),
            saidByTheRun -> {})
        .stream()
        .flatMap(CellPlan::inputs)
        .collect(Collectors.toSet());
  }

  /** Empty when there was nothing to run. */
  private Optional<Running.Done> runOnce(List<String> command, Running.Stops stops) {
    Terminal terminal = caller.terminal();
    try (var live = new LiveLines(terminal)) {
      Events events = caller.events(engine.verbose, List.of(live));
      DeviceChoice.Wishes wishes = devices.wishes(engine.network());
      int times = repeat.times();
      CellOptions.Chosen chosen = cells.choose(caller, events::warn);
      MatrixFile file = chosen.file();
      Workbench.Options options = engine.checked(caller, file.registry());
      var past = new PastCells(caller.cache(), file.path());
      var reuse = new Reuse(ccache.settings(), incremental, past.urgentFirst());
      var reports = new RunReports(caller, events, outcome.baseline(), file.source().folder());
      chosen
          .repeated()
          .filter(run -> !chosen.cells().isEmpty())
          .ifPresent(run -> additions.repeat(run, terminal));
      CellPlan.Additions added = additions.additions(file, caller.environment());
      List<CellPlan> all = CellPlan.of(file, chosen.cells(), added, events::warn);
      ShardOptions.Part part =
          slurm.wanted
              ? new ShardOptions.Part(all, Optional.empty())
              : shards.of(all, cells.whole(), terminal);
      if (part.plans().isEmpty()) {
        return Optional.empty();
      }
      Redaction redaction = all.get(0).redaction(caller.environment(), events::warn);
      outcome.checkUnused();
      if (engine.dryRun) {
        terminal.data(PlanText.dryRun(part.plans(), terminal.dataStyle()));
        return Optional.empty();
      }

      return Optional.of(
          caller.asLiveRun(
              () -> {
                String id = RunFolder.newRunId();
                RunFolder folder = outcome.folder(file.folder(), id);
                events.listen(
                    new RunMemory(
                        new LatestRun(caller.cache(), file.path()),
                        past,
                        folder,
                        added.given(),
                        events::warn));
                if (slurm.wanted) {
                  return new Running.Done(
                      new Submission(
                              reports,
                              slurm,
                              shards.times(),
                              taskCommand(file),
                              failFast,
                              cells.whole())
                          .run(all, id, folder, redaction, options),
                      folder);
                }
                try (var bundler = new Bundler(bundles, bundleImage, redaction, events::warn)) {
                  boolean whole = cells.whole() && part.plans().size() == all.size();
                  var order =
                      new Run.Order(
                          id,
                          part.plans(),
                          whole,
                          part.shard(),
                          folder,
                          wishes,
                          options.source(events),
                          redaction,
                          reuse,
                          extras(file, times, command, bundler));
                  return new Running.Done(
                      new Running(reports).execute(order, options, stops), folder);
                }
              }));
    }
  }

  private Run.Extras extras(MatrixFile file, int times, List<String> command, Bundler bundler) {
    return new Run.Extras(
        failFast,
        times,
        cell -> rerun(file, cell),
        shellOnFailure
            ? Optional.of(
                new ShellVisit(false, command, new ProcessConsole(caller, caller.inActions())))
            : Optional.empty(),
        Witness.NONE,
        bundler::keep);
  }

  private List<String> taskCommand(MatrixFile file) {
    return Stream.of(
            List.of(caller.command(), "run", "--file=" + file.path()),
            additions.words(),
            SlurmOptions.forwarded(requireNonNull(spec)))
        .flatMap(List::stream)
        .toList();
  }

  private String rerun(MatrixFile file, Cell cell) {
    return caller.commandLine(
        "run",
        List.of(
            cells.words(file, cell),
            additions.words(),
            devices.words(),
            engine.words(),
            ccache.words()));
  }
}
