package dev.rdmatrix.cli;

import dev.rdmatrix.problem.Warning;
import dev.rdmatrix.report.PlanText;
import dev.rdmatrix.report.Summary;
import dev.rdmatrix.report.Terminal;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.Verdict;
import dev.rdmatrix.run.CellPlan;
import dev.rdmatrix.run.ImageSurvey;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "build",
    description = "Builds and checks the selected cells' images, and runs no step.",
    footer = {
      "  rdmatrix build --set pr --push --registry registry.example.com/mylib/ci",
      "  rdmatrix build --pull OS=fedora",
      "  rdmatrix build --no-cache --cell 'OS=debian BUILD_RDMA_CORE=1'"
    })
final class BuildCommand implements Callable<Integer> {
  @Mixin private CellOptions cells = new CellOptions();
  @Mixin private EngineOptions engine = new EngineOptions();
  @Mixin private ShardOptions shards = new ShardOptions();

  private final Caller caller;

  BuildCommand(Caller caller) {
    this.caller = caller;
  }

  @Override
  public Integer call() {
    Terminal terminal = caller.terminal();
    Consumer<Warning> warnings = caller.warnings();
    CellOptions.Chosen chosen = cells.choose(caller, warnings);
    List<CellPlan> plans =
        shards
            .of(
                CellPlan.of(chosen.file(), chosen.cells(), CellPlan.Additions.NONE, warnings),
                false,
                terminal)
            .plans();
    if (engine.dryRun || plans.isEmpty()) {
      terminal.data(PlanText.images(plans));
      return Verdict.GREEN.exitCode();
    }
    List<CellRecord> records = Surveying.survey(caller, engine, plans, ImageSurvey.Depth.IMAGES);
    terminal.data(Summary.ofImages(records, terminal.dataStyle()));
    return Surveying.exitCode(records);
  }
}
