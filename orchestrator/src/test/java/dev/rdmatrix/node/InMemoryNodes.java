package dev.rdmatrix.node;

import com.github.dockerjava.api.model.Device;
import dev.rdmatrix.cache.WorkFolder;
import dev.rdmatrix.config.Step;
import dev.rdmatrix.image.CellImage;
import dev.rdmatrix.io.ScratchFile;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.rdma.DeviceAccess;
import dev.rdmatrix.rdma.DeviceCapabilities;
import dev.rdmatrix.rdma.Endpoint;
import dev.rdmatrix.rdma.GuestRequest;
import dev.rdmatrix.record.CellRecord;
import dev.rdmatrix.source.Snapshot;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/**
 * A cell's nodes, in memory: one for plain steps, one with a device, and a second such for steps
 * with "nodes".
 */
public final class InMemoryNodes implements CellNodes, NodeProvider {
  public final InMemoryNode plain = new InMemoryNode();
  public final InMemoryNode withDevice = new InMemoryNode();
  public final InMemoryNode second = new InMemoryNode();

  /** What was asked of it, in order. */
  public final List<String> history = new CopyOnWriteArrayList<>();

  public DeviceAccess access = new DeviceAccess.Vm("the host has none");
  public Optional<String> whyLost = Optional.empty();

  /** Runs while a step waits for its nodes or for its lock. */
  public Runnable whileWaiting = () -> {};

  public InMemoryNodes() {
    withDevice.endpoint = Optional.of(new Endpoint("rxe0", 1, 1, "192.0.2.1"));
    withDevice.capabilities =
        Optional.of(
            DeviceCapabilities.of(
                Map.of(
                    "kernel",
                    "6.12.9+deb13-amd64",
                    "transport",
                    "roce",
                    "flags",
                    Long.toString(1L << 40),
                    "odp",
                    "0",
                    "atomic",
                    "1",
                    "srq",
                    "16",
                    "ud",
                    "1")));
    second.name = "node2";
    second.endpoint = Optional.of(new Endpoint("rxe0", 1, 1, "192.0.2.2"));
    withDevice.kernelLog = Optional.of("rxe: bad packet\n");
    second.capabilities = withDevice.capabilities;
    second.kernelLog = Optional.of("");
  }

  @Override
  public DeviceAccess chooseDevice(CellImage image, int nodes, GuestRequest guest) {
    return access;
  }

  @Override
  public CellNodes start(Request request) {
    history.add("start");
    return this;
  }

  @Override
  public int firstPort() {
    return 20_000;
  }

  @Override
  public DeviceAccess access(Step step) {
    return access;
  }

  @Override
  public void prestart(List<Step> steps) {
    steps.forEach(step -> history.add("prestart " + step.name()));
  }

  @Override
  public void copySource(Snapshot source) {
    history.add("copy");
  }

  @Override
  public CellRecord.Incremental update(WorkFolder folder) {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<Node> reserve(Step step) {
    whileWaiting.run();
    return step.nodes().isPresent()
        ? List.of(withDevice, second)
        : List.of(step.wantsDevice() ? withDevice : plain);
  }

  @Override
  public <T> T holdingLock(String name, Supplier<T> work) {
    whileWaiting.run();
    return work.get();
  }

  @Override
  public boolean interrupt(Step step) {
    return true;
  }

  @Override
  public Optional<Problem> checkAlive() {
    return whyLost.map(why -> Problem.machinery("the guest was lost after this step: " + why));
  }

  @Override
  public Device device() {
    return new Device(
        new CellRecord.Rdma("vm", "rxe0", "tcg", "6.12", "rxe", "roce", Map.of(), null),
        Map.of("kernel", "6.12"));
  }

  @Override
  public Device awaitDevice() {
    return device();
  }

  @Override
  public void close() {
    history.add("close");
  }

  @Override
  public Checkpoint checkpoint(ScratchFile into) {
    history.add("checkpoint");
    return new Checkpoint(null, into.append(out -> {}));
  }

  @Override
  public void releaseGuests() {
    history.add("release");
  }

  @Override
  public PairNodes startPair(Step step, Checkpoint server, Checkpoint client, Path consoleLog) {
    history.add("start pair");
    return new PairNodes(
        20_100,
        List.of(plain),
        Optional.of(plain),
        this::checkAlive,
        () -> history.add("close pair"));
  }
}
