package dev.rdmatrix.run.step;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.rdmatrix.concurrent.Threads;
import dev.rdmatrix.engine.Container;
import dev.rdmatrix.engine.Engine;
import dev.rdmatrix.image.CellImageLayout;
import dev.rdmatrix.io.Lines;
import dev.rdmatrix.node.Node;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.record.StepRecord;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One script under native/cell/supervise/main.c, which describes the protocol. */
final class SupervisedScript {
  /** How much longer than its timeout a step may take before we stop trusting the engine. */
  private static final Duration SLACK = Duration.ofMinutes(4);

  /** The longest that an overdue script stays suspended, while its hang is written down. */
  private static final Duration HOLD = Duration.ofMinutes(2);

  /** How the supervisor treats a script. */
  enum Kind {
    SCRIPT,
    /**
     * Writes to a terminal, so that stdio holds no line back, and lasts while any of its processes
     * does.
     */
    SERVER,
    /**
     * A program with its arguments, and no shell. Stopping it ends all of its processes, however
     * they take that.
     */
    DAEMON
  }

  private static final Pattern END =
      Pattern.compile("end (exit|signal|timeout|stopped) (\\d+) (\\d+)");

  private final Node node;
  private final StepEnvironment environment;
  private final String name;
  private final Runnable whenOverdue;
  private final CompletableFuture<Boolean> started = new CompletableFuture<>();
  private final List<String> control = new CopyOnWriteArrayList<>();

  /**
   * @param name unique in the cell
   * @param whenOverdue runs on another thread while a script that has timed out is suspended
   */
  SupervisedScript(Node node, StepEnvironment environment, String name, Runnable whenOverdue) {
    this.whenOverdue = whenOverdue;
    this.node = node;
    this.environment = environment;
    this.name = name;
  }

  /** Throws unless the script's end was seen and all of its output has arrived. */
  ScriptExit run(Kind kind, String script, Duration timeout, Consumer<byte[]> output) {
    var received = new AtomicLong();
    Consumer<byte[]> counted =
        bytes -> {
          received.addAndGet(bytes.length);
          output.accept(bytes);
        };
    Node.Usage usage;
    try {
      usage =
          node.run(
              command(kind, script, timeout),
              new Container.Output(counted, new Lines(this::note)::accept));
    } finally {
      started.complete(false);
    }
    return exit(received.get(), usage);
  }

  /** Done once the script runs, or is known never to. */
  CompletableFuture<Boolean> started() {
    return started;
  }

  /** Has {@link #run} end the script's processes and return. */
  void stop() {
    if (Threads.await(started)) {
      node.capture(
          CellImageLayout.toolCommand(
              List.of(CellImageLayout.program("supervise"), name), CellImageLayout.ROOT));
    }
  }

  private void note(String line) {
    control.add(line);
    if (line.equals("started")) {
      started.complete(true);
    } else if (line.equals("overdue")) {
      var unused = Threads.detached("overdue", Threads.supplier(this::handleOverdue)::get);
    }
  }

  private void handleOverdue() {
    try {
      whenOverdue.run();
    } finally {
      stop();
    }
  }

  private ScriptExit exit(long received, Node.Usage usage) {
    if (usage.poweredOff() && control.stream().noneMatch(END.asMatchPredicate())) {
      return said("failed ")
          .map(
              code ->
                  ScriptExit.beforePowerOff(ScriptExit.Kind.EXIT, Integer.parseInt(code), usage))
          .orElseGet(() -> ScriptExit.beforePowerOff(ScriptExit.Kind.POWERED_OFF, 0, usage));
    }
    said("fault ")
        .ifPresent(
            fault -> {
              throw Problem.machinery("the step could not be run: " + fault)
                  .withHint(Engine.isFullDisk(fault) ? Engine.MAKE_ROOM : null);
            });
    Matcher end =
        control.stream()
            .map(END::matcher)
            .filter(Matcher::matches)
            .findFirst()
            .orElseThrow(this::unseenEnd);
    if (control.contains("disk-full")) {
      throw Problem.machinery("the step did not pass, and the engine's disk is full")
          .withHint(Engine.MAKE_ROOM);
    }
    if (received != Long.parseLong(end.group(3))) {
      throw Problem.machinery(
              "the engine delivered "
                  + received
                  + " of the "
                  + end.group(3)
                  + " bytes that the step printed")
          .withHint("run again");
    }
    return new ScriptExit(
        ScriptExit.Kind.valueOf(end.group(1).toUpperCase(Locale.ROOT)),
        Integer.parseInt(end.group(2)),
        usage
            .exhaustedMemory()
            .or(
                () ->
                    Optional.of("container.memory")
                        .filter(key -> control.contains("out-of-memory"))),
        usage,
        control.contains("no-cross-memory"),
        said("ccache ")
            .map(counts -> counts.split(" ", 2))
            .map(
                counts ->
                    new StepRecord.Ccache(Long.parseLong(counts[0]), Long.parseLong(counts[1]))),
        allSaid("crash ").toList(),
        new String(HexFormat.of().parseHex(allSaid("env ").collect(joining())), UTF_8));
  }

  private Optional<String> said(String start) {
    return allSaid(start).findFirst();
  }

  private Stream<String> allSaid(String start) {
    return control.stream()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()));
  }

  private Container.Command command(Kind kind, String script, Duration timeout) {
    Map<String, String> variables = environment.forOurPrograms();
    variables.put("RDMATRIX_SCRIPT", script);
    variables.put("RDMATRIX_HOLD_MS", Long.toString(HOLD.toMillis()));
    List<String> arguments =
        List.of(
            CellImageLayout.program("supervise"),
            name,
            Integer.toString(environment.user()),
            Long.toString(environment.capabilities()),
            Long.toString(timeout.toMillis()),
            environment.folder(),
            kind.name().toLowerCase(Locale.ROOT));
    return new Container.Command(arguments, CellImageLayout.ROOT, variables, timeout.plus(SLACK));
  }

  private Problem unseenEnd() {
    String cause =
        node.ending()
            .or(
                () ->
                    control.stream()
                        .filter(
                            line ->
                                !line.matches(
                                    "started|overdue|failed .*|no-cross-memory|env.*|ccache .*|crash .*"))
                        .findFirst())
            .orElse("the program that watches it was killed");
    return Problem.machinery("the step's end was never seen: " + cause)
        .withHint("check the engine and its memory, and run again");
  }
}
