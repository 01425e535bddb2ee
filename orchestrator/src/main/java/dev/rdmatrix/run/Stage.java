package dev.rdmatrix.run;

import dev.rdmatrix.config.ContainerSettings;
import dev.rdmatrix.config.Step;
import dev.rdmatrix.engine.Captured;
import dev.rdmatrix.engine.Container;
import dev.rdmatrix.image.CellImage;
import dev.rdmatrix.image.Layout;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.rdma.Access;
import dev.rdmatrix.rdma.Endpoint;
import dev.rdmatrix.rdma.Guest;
import dev.rdmatrix.rdma.RdmaMode;
import dev.rdmatrix.tasks.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;

/** Where a cell's steps run: its container and, for those that need a device, perhaps its guest. */
record Stage(
    CellImage image,
    Container container,
    Access access,
    Optional<Guest> guest,
    ContainerSettings settings) {
  Optional<Guest> guestFor(Step step) {
    return guest.filter(unused -> step.wantsDevice());
  }

  /** The step's device. For a guest's, this waits until it has booted. */
  Optional<Endpoint> endpointFor(Step step) {
    if (step.wantsDevice() && access instanceof Access.Host host) {
      return Optional.of(host.endpoint());
    }
    return guestFor(step).map(booting -> booting.awaitReady().endpoint());
  }

  String modeFor(Step step) {
    return step.wantsDevice() ? access.record().mode() : RdmaMode.NONE.word();
  }

  /** Whether the step's processes have ended when asked to. It works in a cancelled thread too. */
  boolean interrupt(Step step) {
    if (step.user() == Step.User.ROOT) {
      return false;
    }
    List<String> asking = Layout.script("interrupt.sh");
    Future<Boolean> ended =
        Threads.detached(
            "interrupt",
            () ->
                Captured.run(container, Layout.chore(placed(step, asking), Layout.USER))
                    .finished());
    try {
      return Threads.endsWithinEvenIfCancelled(ended, Duration.ofSeconds(10))
          && Threads.await(ended);
    } catch (Problem gone) {
      return false;
    }
  }

  /** The command that runs this one where the step runs. */
  List<String> placed(Step step, List<String> command) {
    return guestFor(step).isPresent() ? Guest.inGuest(command) : command;
  }
}
