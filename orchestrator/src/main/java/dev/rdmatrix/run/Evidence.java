package dev.rdmatrix.run;

import dev.rdmatrix.image.CellImage;
import dev.rdmatrix.image.ImageStore;
import dev.rdmatrix.rdma.RdmaMode;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.RunRecord;
import dev.rdmatrix.source.Snapshot;
import java.util.Map;
import java.util.Optional;

/**
 * All that is known of a cell that has ended.
 *
 * @param run with this cell alone
 * @param image empty when it could not be made
 * @param wish the value of --rdma
 */
public record Evidence(
    CellPlan plan,
    RunRecord run,
    RunFolder folder,
    Snapshot source,
    ImageStore images,
    Optional<CellImage> image,
    Map<String, String> device,
    RdmaMode wish) {
  public CellRecord cell() {
    return run.cells().get(0);
  }
}
