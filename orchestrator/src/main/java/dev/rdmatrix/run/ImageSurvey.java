package dev.rdmatrix.run;

import dev.rdmatrix.features.Configuration;
import dev.rdmatrix.image.CellImage;
import dev.rdmatrix.image.ImageStore;
import dev.rdmatrix.problem.Cancelled;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.Outcome;
import dev.rdmatrix.tasks.Threads;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** Makes the cells' images without running a step, and records what each holds. */
public final class ImageSurvey {
  /** How far to look. */
  public enum Depth {
    IMAGES,
    FEATURES
  }

  private final Scheduler scheduler = new Scheduler();

  /**
   * A cell's record says {@code passed} when it could run its steps. Logs are given by full path.
   */
  public List<CellRecord> prepare(List<CellPlan> plans, Workbench bench, Path logs, Depth depth) {
    Map<String, CellRecord> records = Collections.synchronizedMap(new LinkedHashMap<>());
    plans.forEach(plan -> records.put(plan.cell().id(), CellRecord.notRun(plan.cell())));
    int atOnce = bench.cellsAtOnce(plans, false);
    ImageStore images = bench.images(atOnce, logs);
    scheduler.run(
        plans,
        atOnce,
        images::prepare,
        (plan, image) -> records.put(plan.cell().id(), describe(plan, image, bench, depth)));
    if (depth == Depth.IMAGES
        && bench.sharesImages()
        && scheduler.stoppedBy().isEmpty()
        && plans.stream().anyMatch(CellPlan::needsDevice)) {
      // Whoever takes these images may have no device, whatever this machine has.
      images.guest();
    }
    return List.copyOf(records.values());
  }

  public void stop(String reason) {
    scheduler.stop(reason);
  }

  private static CellRecord describe(
      CellPlan plan, Future<CellImage> prepared, Workbench bench, Depth depth) {
    var record = new CellRecord.Builder(plan.cell());
    try {
      CellImage image = Threads.await(prepared);
      image.describeIn(record);
      if (depth == Depth.IMAGES) {
        return record.build(Outcome.PASSED);
      }
      Configuration configuration = bench.configure(plan, image);
      configuration.describeIn(record);
      return record.build(configuration.refusal().orElse(Outcome.PASSED));
    } catch (Problem | Cancelled e) {
      if (e instanceof Problem problem && problem.log() != null) {
        record.imageLog = problem.log().toString();
      }
      return record.build(Outcome.of(e));
    }
  }
}
