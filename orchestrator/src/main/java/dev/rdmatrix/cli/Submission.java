package dev.rdmatrix.cli;

import dev.rdmatrix.config.MatrixFile;
import dev.rdmatrix.results.Redaction;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.RunRecord;
import dev.rdmatrix.run.CellPlan;
import dev.rdmatrix.run.Sources;
import dev.rdmatrix.run.Workbench;
import dev.rdmatrix.slurm.JobArray;
import dev.rdmatrix.slurm.Slurm;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A run that Slurm's tasks carry out.
 *
 * @param command what each task runs, before its own cells are added
 * @param whole whether the cells are the whole matrix or a whole set
 */
record Submission(
    RunReports reports,
    SlurmOptions slurm,
    Optional<RunRecord> times,
    List<String> command,
    boolean failFast,
    boolean whole) {
  RunRecord run(
      List<CellPlan> plans,
      String id,
      RunFolder folder,
      Redaction redaction,
      Workbench.Options options) {
    MatrixFile file = plans.get(0).file();
    CellPlan.Additions added = plans.get(0).additions();
    RunRecord planned =
        RunRecord.planned(
            id,
            file,
            added.given(),
            added.forced(),
            null,
            plans.stream().map(CellPlan::cell).toList());
    Map<String, String> digests = new HashMap<>();
    try (var sources = new Sources(options.source(reports.events()))) {
      planned =
          redaction.record(
              sources.takeAll(plans).map(planned::with).orElse(planned), RunRecord.class);
      plans.forEach(plan -> digests.put(plan.cell().id(), sources.of(plan).record().digest()));
    }
    var array =
        new JobArray(
            new JobArray.Order(
                planned,
                digests,
                slurm.split(plans, times),
                command,
                slurm.arguments(),
                folder,
                failFast,
                run -> run.withCover(file.features().cover(), whole)),
            new Slurm(reports.caller().environment()),
            reports.events());
    reports.caller().signals().onSignal(array::stop);
    return reports.around(folder, array::execute);
  }
}
