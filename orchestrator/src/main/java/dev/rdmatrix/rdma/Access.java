package dev.rdmatrix.rdma;

import dev.rdmatrix.results.CellRecord;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** The device that a cell's RDMA steps get. */
public sealed interface Access {
  CellRecord.Rdma record();

  /**
   * What tells this device from another, by names for people. A guest's is known once it has
   * booted.
   */
  default Map<String, String> facts(Optional<Guest.Ready> guest) {
    Map<String, String> facts = new LinkedHashMap<>(Map.of("mode", record().mode()));
    if (this instanceof Host host) {
      facts.putAll(host.port);
    }
    guest.ifPresent(
        ready -> {
          facts.put("kernel", ready.kernel());
          facts.put("accelerator", ready.accelerator());
        });
    return facts;
  }

  /** A device of the engine's host, which a cell's container must be set up for. */
  record Host(Endpoint endpoint, Passthrough passthrough, Map<String, String> port)
      implements Access {
    @Override
    public CellRecord.Rdma record() {
      return new CellRecord.Rdma(RdmaMode.HOST.word(), endpoint.device(), null, null, null);
    }
  }

  /** That of a Soft-RoCE guest, for this reason. */
  record Vm(String reason) implements Access {
    @Override
    public CellRecord.Rdma record() {
      return new CellRecord.Rdma(RdmaMode.VM.word(), null, null, null, reason);
    }
  }

  /** There is none to be had. {@code surprising} is true when the host may well have one. */
  record None(String reason, String remedy, boolean surprising) implements Access {
    @Override
    public CellRecord.Rdma record() {
      return new CellRecord.Rdma(RdmaMode.NONE.word(), null, null, null, reason);
    }
  }
}
