package dev.rdmatrix.run;

import dev.rdmatrix.image.CellImage;
import dev.rdmatrix.image.ImageStore;
import dev.rdmatrix.rdma.DeviceChoice;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.RunRecord;
import dev.rdmatrix.source.Snapshot;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * All that is known of a cell that has ended.
 *
 * @param run with this cell alone
 * @param image empty when it could not be made
 */
public record Evidence(
    CellPlan plan,
    RunRecord run,
    RunFolder folder,
    Supplier<Snapshot> source,
    ImageStore images,
    Optional<CellImage> image,
    Map<String, String> device,
    DeviceChoice.Wishes wishes) {
  public CellRecord cell() {
    return run.cells().get(0);
  }
}
