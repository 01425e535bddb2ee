package dev.rdmatrix.engine.docker;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.command.CreateContainerCmd;
import com.github.dockerjava.api.command.InspectContainerResponse;
import com.github.dockerjava.api.exception.ConflictException;
import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.Device;
import com.github.dockerjava.api.model.DeviceRequest;
import com.github.dockerjava.api.model.Frame;
import com.github.dockerjava.api.model.HealthCheck;
import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.Mount;
import com.github.dockerjava.api.model.MountType;
import com.github.dockerjava.api.model.StreamType;
import com.github.dockerjava.api.model.Ulimit;
import com.github.dockerjava.api.model.VolumeOptions;
import dev.rdmatrix.concurrent.Threads;
import dev.rdmatrix.engine.Container;
import dev.rdmatrix.engine.ContainerSpec;
import dev.rdmatrix.problem.Problem;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A container, through Docker's API. */
record DockerContainer(DockerClient client, Calls calls, String id, Optional<Heartbeat> heartbeat)
    implements Container {
  /** {@code check} gets the new container's id. If it throws, the container is removed. */
  static Optional<Container> create(
      DockerClient client, Calls calls, ContainerSpec spec, Consumer<String> check) {
    CreateContainerCmd command =
        client
            .createContainerCmd(spec.image)
            .withEntrypoint(spec.command)
            .withUser("0:0")
            .withStdinOpen(spec.needsHeartbeat)
            .withLabels(spec.labels)
            .withHealthcheck(new HealthCheck().withTest(List.of("NONE")))
            .withHostConfig(hostConfig(spec));
    spec.name.ifPresent(command::withName);
    spec.hostName.ifPresent(command::withHostName);
    return calls.evenIfCancelled(
        "create a container",
        () -> {
          try {
            String id = command.exec().getId();
            try {
              check.accept(id);
            } catch (RuntimeException e) {
              client.removeContainerCmd(id).withRemoveVolumes(true).exec();
              throw e;
            }
            return Optional.of(
                new DockerContainer(
                    client,
                    calls,
                    id,
                    spec.needsHeartbeat ? Optional.of(new Heartbeat()) : Optional.empty()));
          } catch (DockerException e) {
            // Podman says so with a 500, not with a conflict.
            if (spec.name.isPresent()
                && String.valueOf(e.getMessage()).contains("already in use")) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  private static HostConfig hostConfig(ContainerSpec spec) {
    HostConfig host =
        HostConfig.newHostConfig()
            .withDevices(spec.devices.stream().map(path -> new Device("rwm", path, path)).toList())
            .withCapAdd(
                spec.capabilities.stream().map(Capability::valueOf).toArray(Capability[]::new));
    spec.network.ifPresent(host::withNetworkMode);
    spec.sharesProcessesWith.ifPresent(other -> host.withPidMode("container:" + other));
    spec.shmSize.ifPresent(host::withShmSize);
    // The same figure for both means no swap, so that the limit is what it says.
    spec.memory.ifPresent(bytes -> host.withMemory(bytes).withMemorySwap(bytes));
    spec.ipc.ifPresent(host::withIpcMode);
    spec.gpus.ifPresent(gpus -> host.withDeviceRequests(List.of(gpuRequest(gpus))));
    return host.withSecurityOpts(spec.securityOptions)
        .withUlimits(
            spec.ulimits.entrySet().stream()
                .map(
                    limit ->
                        new Ulimit(
                            limit.getKey(), limit.getValue().soft(), limit.getValue().hard()))
                .toList())
        .withMounts(mounts(spec));
  }

  /** Unlike a bind, a mount whose source is missing is refused, and makes no folder on the host. */
  private static List<Mount> mounts(ContainerSpec spec) {
    List<Mount> mounts = new ArrayList<>();
    spec.mounts.forEach(
        mount ->
            mounts.add(
                new Mount()
                    .withType(MountType.BIND)
                    .withSource(mount.source())
                    .withTarget(mount.target())
                    .withReadOnly(!mount.writable())));
    spec.volumes.forEach(
        volume ->
            mounts.add(
                new Mount()
                    .withType(MountType.VOLUME)
                    .withSource(volume.name())
                    .withTarget(volume.target())
                    .withVolumeOptions(new VolumeOptions().withLabels(volume.labels()))));
    return mounts;
  }

  private static DeviceRequest gpuRequest(String gpus) {
    DeviceRequest request = new DeviceRequest().withCapabilities(List.of(List.of("gpu")));
    return gpus.startsWith("device=")
        ? request.withDeviceIds(List.of(gpus.substring("device=".length()).split(",", -1)))
        : request.withCount(gpus.equals("all") ? -1 : Integer.parseInt(gpus));
  }

  @Override
  public void start() {
    // Removing a container while the engine still starts it can leave it behind.
    calls.evenIfCancelled(
        "start a container", Threads.supplier(() -> client.startContainerCmd(id).exec()));
    heartbeat.ifPresent(beats -> beats.start(this::feed));
  }

  private void feed(InputStream stdin) {
    // With an output attached as well, the engine hangs up when the container ends.
    calls.stream(
        Calls.FOREVER,
        "attach to the container",
        client.attachContainerCmd(id).withStdIn(stdin).withStdErr(true).withFollowStream(true),
        frame -> {});
  }

  @Override
  public void copyIn(InputStream tar, String folder) {
    calls.run(
        Calls.LONG,
        "copy files into the container",
        () ->
            client
                .copyArchiveToContainerCmd(id)
                .withTarInputStream(tar)
                .withRemotePath(folder)
                .exec());
  }

  @Override
  public <T> T copyOut(String path, Function<InputStream, T> reader) {
    return calls.read(
        "copy files out of the container",
        () -> client.copyArchiveFromContainerCmd(id, path).exec(),
        reader);
  }

  @Override
  public void exec(Command command, Output output) {
    exec(command, Optional.empty(), output);
  }

  @Override
  public void converse(Command command, InputStream input, Output output) {
    exec(command, Optional.of(input), output);
  }

  private void exec(Command command, Optional<InputStream> input, Output output) {
    String doing = "run a command in the container";
    var create =
        client
            .execCreateCmd(id)
            .withCmd(command.arguments().toArray(String[]::new))
            .withUser(command.user() + ":" + command.user())
            .withEnv(
                command.environment().entrySet().stream()
                    .map(pair -> pair.getKey() + "=" + pair.getValue())
                    .toList())
            .withWorkingDir("/")
            .withAttachStdin(input.isPresent())
            .withAttachStdout(true)
            .withAttachStderr(true);
    String execId =
        calls.within(
            Calls.SHORT,
            doing,
            () -> {
              try {
                return create.exec().getId();
              } catch (DockerException refusal) {
                throw askEnding()
                    .<RuntimeException>map(
                        how ->
                            Problem.machinery("cannot " + doing + ": it " + how).because(refusal))
                    .orElse(refusal);
              }
            });
    var start = client.execStartCmd(execId);
    input.ifPresent(start::withStdIn);
    calls.stream(command.deadline(), doing, start, frame -> deliver(frame, output));
  }

  @Override
  public Attachment attach(Output output) {
    return calls.open(
        "read the container's output",
        client.attachContainerCmd(id).withStdOut(true).withStdErr(true).withFollowStream(true),
        frame -> deliver(frame, output));
  }

  private static void deliver(Frame frame, Output output) {
    // docker-java fills the same array again for the next frame.
    byte[] bytes = frame.getPayload().clone();
    (frame.getStreamType() == StreamType.STDERR ? output.stderr() : output.stdout()).accept(bytes);
  }

  @Override
  public void signal(String name) {
    calls.run(
        Calls.SHORT,
        "signal the container",
        () -> client.killContainerCmd(id).withSignal(name).exec());
  }

  @Override
  public Optional<String> ending() {
    return calls.within(Calls.SHORT, "inspect the container", this::askEnding);
  }

  private Optional<String> askEnding() {
    try {
      InspectContainerResponse.ContainerState state =
          client.inspectContainerCmd(id).exec().getState();
      if (Boolean.TRUE.equals(state.getRunning())) {
        return Optional.empty();
      } else if (Objects.equals(state.getExitCodeLong(), Heartbeat.EXIT_CODE)) {
        return Optional.of(Heartbeat.ENDING);
      }
      return Optional.of(
          Boolean.TRUE.equals(state.getOOMKilled())
              ? "ran out of memory"
              : "stopped with exit code " + state.getExitCodeLong());
    } catch (DockerException refusal) {
      if (!meansRemoved(refusal)) {
        throw refusal;
      }
      // Any other run removes a container that has ended itself.
      return Optional.of(
          heartbeat.filter(Heartbeat::hasLapsed).isPresent() ? Heartbeat.ENDING : "was removed");
    }
  }

  @Override
  public void remove() {
    heartbeat.ifPresent(Heartbeat::stop);
    calls.evenIfCancelled(
        "remove the container " + id.substring(0, 12),
        () -> {
          try {
            client.removeContainerCmd(id).withForce(true).withRemoveVolumes(true).exec();
            return true;
          } catch (DockerException refusal) {
            // A conflict means that its removal is under way.
            if (refusal instanceof ConflictException || meansRemoved(refusal)) {
              return false;
            }
            throw refusal;
          }
        });
  }

  /** Podman reports a server error if the container goes after it has looked the id up. */
  private static boolean meansRemoved(DockerException refusal) {
    String message = String.valueOf(refusal.getMessage());
    return refusal instanceof NotFoundException
        || message.contains("no such container")
        || message.contains("container has already been removed");
  }
}
