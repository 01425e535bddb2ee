package dev.rdmatrix.run.step;

import dev.rdmatrix.config.Quantities;
import dev.rdmatrix.node.Node;
import dev.rdmatrix.record.Outcome;
import dev.rdmatrix.record.Status;
import dev.rdmatrix.record.StepRecord;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How a script ended.
 *
 * @param code as a shell gives it; for a script that we stopped, 0 unless it took that badly
 * @param memoryLimit the setting to raise, if a process was killed for memory while it ran
 * @param usage what its node saw while it ran
 * @param crossMemoryRefused whether it failed in a container that refuses cross-memory attach
 * @param crashes the programs that left a core, if it failed
 * @param envFile what it wrote to RDMATRIX_ENV
 */
record ScriptExit(
    Kind kind,
    int code,
    Optional<String> memoryLimit,
    Node.Usage usage,
    boolean crossMemoryRefused,
    Optional<StepRecord.Ccache> ccache,
    List<String> crashes,
    String envFile) {
  /** Linux's, from 1 on. */
  private static final List<String> SIGNALS =
      List.of(
          ("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT"
                  + " STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS")
              .split(" ", -1));

  /** A shell exits with this plus the signal that killed its command. */
  private static final int SIGNAL_BASE = 128;

  static final Outcome NOTHING_JUDGED =
      new Outcome(
          Status.FAILED,
          "every node that ran a script was crashed, so nothing was judged",
          "crash only the nodes whose loss another script is to survive");

  enum Kind {
    EXIT,
    SIGNAL,
    TIMEOUT,
    STOPPED,
    /** A fault crashed its node, so it is not judged. */
    POWERED_OFF
  }

  /** Of a script whose node was crashed before the whole of its end was told. */
  static ScriptExit beforePowerOff(Kind kind, int code, Node.Usage usage) {
    return new ScriptExit(
        kind, code, Optional.empty(), usage, false, Optional.empty(), List.of(), "");
  }

  boolean wasPoweredOff() {
    return kind == Kind.POWERED_OFF;
  }

  boolean succeeded() {
    return kind == Kind.EXIT && code == 0;
  }

  Optional<Integer> exitCode() {
    return succeeded() || code != 0 ? Optional.of(code) : Optional.empty();
  }

  Outcome judge(Duration timeout) {
    if (succeeded()) {
      return Outcome.PASSED;
    }
    if (kind == Kind.TIMEOUT) {
      return new Outcome(
          Status.TIMEOUT,
          "timed out after " + Quantities.format(timeout),
          "its hang log shows what it waited for; if it only needs longer, raise the step's \"timeout\"");
    }
    return wasPoweredOff() ? NOTHING_JUDGED : failure(toString());
  }

  /** Whether it went wrong without our stopping it, or crashed when we did. */
  boolean failedByItself() {
    return code != 0 && (kind != Kind.STOPPED || signalName().isPresent());
  }

  Outcome failure(String reason) {
    return memoryLimit
        .map(
            setting ->
                new Outcome(
                    Status.FAILED,
                    reason + ", after a process was killed for lack of memory",
                    "raise \"" + setting + "\", or run fewer cells at once"))
        .orElse(Outcome.of(Status.FAILED, reason));
  }

  @Override
  public String toString() {
    return switch (kind) {
      case EXIT -> "exit code " + code + signalName().map(name -> " (" + name + ")").orElse("");
      case SIGNAL -> "killed by " + signalName().orElse("signal " + (code - SIGNAL_BASE));
      case TIMEOUT -> "timed out";
      case POWERED_OFF -> "its node was crashed, so it is not judged";
      case STOPPED ->
          code == 0
              ? "was stopped"
              : signalName().map(name -> "crashed with " + name).orElse("exit code " + code)
                  + " while it was being stopped";
    };
  }

  private Optional<String> signalName() {
    int signal = code - SIGNAL_BASE;
    return signal >= 1 && signal <= SIGNALS.size()
        ? Optional.of("SIG" + SIGNALS.get(signal - 1))
        : Optional.empty();
  }
}
