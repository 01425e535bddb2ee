package dev.rdmatrix.cli;

import dev.rdmatrix.config.ImageSettings;
import dev.rdmatrix.engine.Engine;
import dev.rdmatrix.image.ImageRequest;
import dev.rdmatrix.image.ImageRequests;
import dev.rdmatrix.image.ImageStore;
import dev.rdmatrix.image.Sharing;
import dev.rdmatrix.matrix.CellLine;
import dev.rdmatrix.matrix.CellRules;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.rdma.DeviceChoice;
import dev.rdmatrix.rdma.Diagnosis;
import dev.rdmatrix.rdma.Doctor;
import dev.rdmatrix.rdma.Guests;
import dev.rdmatrix.report.DiagnosisText;
import dev.rdmatrix.report.LiveLines;
import dev.rdmatrix.report.Terminal;
import dev.rdmatrix.results.CacheFolder;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.StoredJson;
import dev.rdmatrix.results.Verdict;
import dev.rdmatrix.run.Workbench;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "doctor",
    description =
        "Checks the engine and RDMA from inside a container, and says how to mend what is wrong.",
    footer = {
      "  rdmatrix doctor",
      "  rdmatrix doctor --rdma vm --format json",
      "",
      "Exits 0 when cells can run and have a device, else 3."
    })
final class DoctorCommand implements Callable<Integer> {
  @Mixin private DeviceOptions devices = new DeviceOptions();

  @Option(
      names = "--cell",
      paramLabel = "LINE",
      description = "The cell whose image does the checking. Default: OS=debian.")
  private String cell = "OS=debian";

  @Option(
      names = "--network",
      paramLabel = "NAME",
      description = "The network of builds and cells.")
  private @Nullable String network;

  @Option(names = "--format", paramLabel = "FORMAT", description = "text (default) or json.")
  private Format format = Format.TEXT;

  private final Caller caller;

  DoctorCommand(Caller caller) {
    this.caller = caller;
  }

  @Override
  public Integer call() {
    Terminal terminal = caller.terminal();
    DeviceChoice.Wishes wishes = devices.wishes(Optional.ofNullable(network));
    caller.signals().interruptOnSignal();
    Diagnosis diagnosis;
    try (var live = new LiveLines(terminal)) {
      diagnosis = caller.asLiveRun(() -> examine(wishes, caller.events(false, List.of(live))));
    }
    terminal.data(
        format == Format.JSON
            ? StoredJson.text(diagnosis)
            : DiagnosisText.of(diagnosis, wishes.mode().word(), terminal.dataStyle()));
    return (diagnosis.healthy() ? Verdict.GREEN : Verdict.UNDECIDED).exitCode();
  }

  private Diagnosis examine(DeviceChoice.Wishes wishes, Events events) {
    ImageRequest request =
        new ImageRequests(Path.of(""), events::warn)
            .of(
                new CellRules(Map.of(), CellRules.Base.DISTRO).cell(CellLine.parse(cell)),
                ImageSettings.plain());
    Engine engine;
    try {
      engine = caller.connect();
    } catch (Problem problem) {
      return Diagnosis.withoutEngine(problem);
    }
    var options =
        new Workbench.Options(
            Optional.empty(),
            wishes.network(),
            false,
            false,
            Sharing.Settings.NONE,
            caller.environment(),
            caller.cache());
    Path logs = CacheFolder.LOGS.in(caller.cache());
    try (var bench = new Workbench(engine, RunFolder.newRunId(), options, events)) {
      ImageStore images = bench.images(1, logs);
      try (Guests guests = bench.guests(images)) {
        return new Doctor(bench.session(), guests, bench.network())
            .examine(
                bench.facts(),
                () -> images.prepare(request, () -> {}),
                request.cc(),
                wishes,
                logs.resolve("doctor-guest.log"));
      }
    }
  }
}
