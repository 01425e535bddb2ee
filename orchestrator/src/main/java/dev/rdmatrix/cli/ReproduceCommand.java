package dev.rdmatrix.cli;

import static java.util.Objects.requireNonNull;

import dev.rdmatrix.bundle.Bundle;
import dev.rdmatrix.bundle.BundleFinder;
import dev.rdmatrix.bundle.Grants;
import dev.rdmatrix.bundle.Reproduction;
import dev.rdmatrix.matrix.Selector;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.problem.Warning;
import dev.rdmatrix.rdma.DeviceChoice;
import dev.rdmatrix.report.LiveLines;
import dev.rdmatrix.report.PlanText;
import dev.rdmatrix.report.ReproductionText;
import dev.rdmatrix.report.Terminal;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.Redaction;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.RunRecord;
import dev.rdmatrix.results.Verdict;
import dev.rdmatrix.run.CellPlan;
import dev.rdmatrix.run.Reuse;
import dev.rdmatrix.run.Run;
import dev.rdmatrix.run.ShellVisit;
import dev.rdmatrix.run.Workbench;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "reproduce",
    description =
        "Runs a recorded cell again, from its bundle, and says whether its failure came back.",
    footer = {
      "  rdmatrix reproduce debian-12-gcc-pkg.tar.gz",
      "  rdmatrix reproduce .rdmatrix/runs/RUN OS=fedora --shell",
      "  rdmatrix reproduce BUNDLE --source . --repeat 20",
      "",
      "Exit codes are those of `run`."
    })
final class ReproduceCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Parameters(
      index = "0",
      paramLabel = "RUN_OR_BUNDLE",
      description = "A bundle, or a run's folder.")
  private Path recorded = Path.of("");

  @Parameters(
      index = "1..*",
      paramLabel = "SELECTOR",
      description = "The cell, when the run has several bundles.")
  private List<String> selector = new ArrayList<>();

  @Option(
      names = "--source",
      paramLabel = "DIR",
      description = "Try this source in the recorded cell.")
  private @Nullable Path source;

  @Option(names = "--exact", description = "Refuse any difference from the recorded run.")
  private boolean exact;

  @Option(
      names = "--shell",
      description = "Open a shell where a step fails, or run there the command that follows --.")
  private boolean shell;

  @Option(
      names = "--pass-env",
      paramLabel = "NAME",
      split = ",",
      description =
          "Let the bundle have this variable, secret or proxy setting of yours. May be repeated.")
  private List<String> passed = new ArrayList<>();

  @Option(
      names = "--grant",
      paramLabel = "KEY",
      split = ",",
      description =
          "Let this setting of the bundle's take effect: mounts, devices, cap_add, gpus, ipc, security_opt or ulimits.")
  private Set<Grants.Key> granted = new HashSet<>();

  @Mixin private AdditionOptions additions = new AdditionOptions();
  @Mixin private EngineOptions engine = new EngineOptions();
  @Mixin private DeviceOptions devices = new DeviceOptions();
  @Mixin private OutcomeOptions outcome = new OutcomeOptions();
  @Mixin private RepeatOption repeat = new RepeatOption();

  private final Caller caller;

  ReproduceCommand(Caller caller) {
    this.caller = caller;
  }

  @Override
  public Integer call() {
    Terminal terminal = caller.terminal();
    List<String> command = shell ? Trailing.of(requireNonNull(spec)) : List.of();
    if (command.size() > selector.size()) {
      throw Problem.usage("no bundle or run is named before --")
          .withHint("write: reproduce BUNDLE --shell -- COMMAND");
    }
    if (source != null && !Files.isDirectory(source)) {
      throw Problem.usage("--source " + source + " is not a folder").withHint("name your checkout");
    }
    Selector cell = Selector.parse(selector.subList(0, selector.size() - command.size()), null);
    try (var live = new LiveLines(terminal);
        Bundle bundle = BundleFinder.open(recorded, cell, terminal::warn)) {
      Events events = caller.events(engine.verbose, List.of(live));
      var reproduction = new Reproduction(bundle, grants(), exact);
      CellPlan.Additions added = additions.additions(reproduction.file(), Map.of());
      CellPlan plan = reproduction.plan(added.given(), added.forced(), engine.network());
      if (engine.dryRun) {
        outcome.checkUnused();
        reproduction
            .differences()
            .list()
            .forEach(difference -> terminal.warn(new Warning(difference, null)));
        terminal.data(PlanText.dryRun(List.of(plan), terminal.dataStyle()));
        return Verdict.GREEN.exitCode();
      }
      RunRecord run = caller.asLiveRun(() -> execute(reproduction, plan, command, events));
      terminal.data(
          ReproductionText.of(
              bundle.cell(),
              run.cells().get(0),
              reproduction.differences().veryImage(),
              reproduction.differences().list(),
              terminal.dataStyle()));
      return Verdict.of(run).exitCode();
    }
  }

  private RunRecord execute(
      Reproduction reproduction, CellPlan plan, List<String> command, Events events) {
    DeviceChoice.Wishes wishes = devices.wishes(engine.network(), reproduction.mode());
    Workbench.Options options = engine.checked(caller, Optional.empty());
    Optional<RunRecord> baseline = outcome.baseline();
    var extras =
        new Run.Extras(
            false,
            repeat.times(),
            cell ->
                caller.commandLine(
                    "reproduce",
                    List.of(
                        requireNonNull(spec).commandLine().getParseResult().originalArgs().stream()
                            .skip(1)
                            .toList())),
            shell
                ? Optional.of(
                    new ShellVisit(false, command, new ProcessConsole(caller, caller.inActions())))
                : Optional.empty(),
            reproduction.differences(),
            evidence -> Optional.empty());
    String id = RunFolder.newRunId();
    RunFolder folder = outcome.folder(Path.of("").toAbsolutePath(), id);
    Path facts = folder.path().resolve(".facts");
    Path fixed = source;
    try {
      return new Running(new RunReports(caller, events, baseline, Optional.empty()))
          .execute(
              new Run.Order(
                  id,
                  List.of(plan),
                  false,
                  Optional.empty(),
                  folder,
                  wishes,
                  recordedOne -> fixed == null ? reproduction.source() : reproduction.source(fixed),
                  Redaction.of(
                      reproduction.file().privacy().redact(), reproduction.secrets(events::warn)),
                  Reuse.NOTHING,
                  extras),
              options.withFactsIn(facts),
              caller.signals()::onSignal);
    } finally {
      FileUtils.deleteQuietly(facts.toFile());
    }
  }

  private Grants grants() {
    Map<String, String> environment = new TreeMap<>();
    for (String name : passed) {
      String value = caller.environment().get(name);
      if (value == null) {
        throw Problem.usage("--pass-env names " + name + ", which is not set")
            .withHint("export it, or give a value with --env " + name + "=VALUE");
      }
      environment.put(name, value);
    }
    return new Grants(granted, environment);
  }
}
