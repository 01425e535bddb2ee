package dev.rdmatrix.run;

import dev.rdmatrix.config.Capabilities;
import dev.rdmatrix.config.Step;
import dev.rdmatrix.engine.Container;
import dev.rdmatrix.image.Layout;
import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.rdma.Guest;
import dev.rdmatrix.results.Secrets;
import dev.rdmatrix.tasks.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * A shell, or one command, in a cell: as a step's user, in its folder, with its variables and
 * device.
 */
public final class ShellVisit {
  private static final Duration FOREVER = Duration.ofDays(365);

  private final boolean replacesLastStep;
  private final List<String> command;
  private final Console console;
  private final Semaphore turn = new Semaphore(1, true);
  private volatile Optional<Integer> exitCode = Optional.empty();

  /**
   * Unless it replaces the last step, it follows the first that fails. No command means a shell.
   */
  public ShellVisit(boolean replacesLastStep, List<String> command, Console console) {
    this.replacesLastStep = replacesLastStep;
    this.command = command.isEmpty() ? List.of("bash") : command;
    this.console = console;
  }

  boolean replacesLastStep() {
    return replacesLastStep;
  }

  /** Empty until a shell has ended. */
  public Optional<Integer> exitCode() {
    return exitCode;
  }

  void enter(Cell cell, Stage stage, Step step, Launch launch, Secrets secrets) {
    boolean inGuest = stage.guestFor(step).isPresent();
    String greeting =
        "You are in "
            + cell.id()
            + (inGuest ? ", in its Soft-RoCE guest" : "")
            + (replacesLastStep ? "" : ", where \"" + step.name() + "\" has just failed")
            + ". `exit` leaves it.";
    exitCode =
        Optional.of(
            Threads.holding(
                turn,
                1,
                () -> {
                  var frames = new Frames();
                  try (Console.Attached caller = console.attach(greeting, frames::resize)) {
                    // A terminal must echo each key at once, so it cannot wait for the rest of a
                    // secret.
                    return frames.converse(
                        stage.container(),
                        attend(stage, inGuest, launch, caller.window()),
                        caller,
                        caller.window().isPresent() ? Secrets.NONE : secrets);
                  }
                }));
  }

  private Container.Command attend(
      Stage stage, boolean inGuest, Launch launch, Optional<Console.Window> window) {
    Map<String, String> environment = launch.forOurPrograms(stage.settings());
    window.ifPresent(terminal -> environment.put("TERM", terminal.kind()));
    List<String> arguments =
        new ArrayList<>(inGuest ? Guest.inGuest(List.of("--stdin")) : List.of());
    Stream.of(
            Layout.program("attend"),
            launch.user(),
            Capabilities.mask(stage.settings().capabilities()),
            launch.folder(),
            window.map(Console.Window::rows).orElse(0),
            window.map(Console.Window::columns).orElse(0))
        .map(Object::toString)
        .forEach(arguments::add);
    arguments.addAll(command);
    return new Container.Command(arguments, Layout.ROOT, environment, FOREVER);
  }
}
