package dev.rdmatrix.engine;

import dev.rdmatrix.problem.Cancelled;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.problem.Warning;
import dev.rdmatrix.tasks.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The containers of one rdmatrix process: labelled, kept alive, and removed in the end. */
public final class Session implements AutoCloseable {
  /** On every container that must not outlive its run; the value is the run's id. */
  public static final String LABEL = "rdmatrix.run";

  /** A container's first process gives up after 45 s without a heartbeat; see keep.c. */
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);

  /** No live run takes this long to start a container that it has created. */
  private static final Duration NEVER_STARTED = Duration.ofMinutes(10);

  private final Engine engine;
  private final String id;
  private final Consumer<Warning> warnings;
  private final Set<Container> owned = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService heartbeats =
      Executors.newScheduledThreadPool(4, Threads.named("heartbeat"));

  private final ExecutorService removals = Executors.newCachedThreadPool(Threads.named("removal"));

  /** A started container, which closing removes. */
  public final class Lease implements AutoCloseable {
    private final Container container;
    private @Nullable ScheduledFuture<?> heartbeat;

    private Lease(Container container) {
      this.container = container;
    }

    public Container container() {
      return container;
    }

    /** For a container that ends by itself when it no longer hears from us. */
    public Lease keepAlive() {
      long period = HEARTBEAT.toMillis();
      heartbeat =
          heartbeats.scheduleWithFixedDelay(this::beat, period, period, TimeUnit.MILLISECONDS);
      return this;
    }

    private void beat() {
      try {
        container.signal("USR1");
      } catch (Problem missed) {
        // The next one may get through; if the container is gone, its user finds out.
      }
    }

    /**
     * Ends the processes now, so that none answers the next cell's client, and leaves the slow
     * removal to another thread. The session's own end sees that through.
     *
     * @param later runs the removal that it is given
     */
    public void closeLater(Consumer<Runnable> later) {
      try {
        container.signal("TERM");
      } catch (Problem | Cancelled unheard) {
        close();
      }
      var unused = removals.submit(() -> later.accept(this::close));
    }

    @Override
    public void close() {
      if (heartbeat != null) {
        heartbeat.cancel(false);
      }
      if (owned.contains(container)) {
        remove(container);
      }
    }
  }

  public Session(Engine engine, String id, Consumer<Warning> warnings) {
    this.engine = engine;
    this.id = id;
    this.warnings = warnings;
  }

  /** Creates and starts a container; empty when its name is taken. */
  public Optional<Lease> start(ContainerSpec spec) {
    spec.labels.put(LABEL, id);
    Optional<Container> created = engine.create(spec);
    created.ifPresent(
        container -> {
          owned.add(container);
          try {
            container.start();
          } catch (RuntimeException e) {
            remove(container);
            throw e;
          }
        });
    return created.map(Lease::new);
  }

  /** For a container with no name, which ends by itself when it no longer hears from us. */
  public Lease startKept(ContainerSpec spec) {
    return start(spec).orElseThrow().keepAlive();
  }

  /** Whether no live run can be using this container. */
  public static boolean isAbandoned(Engine.Listed container) {
    return switch (container.state()) {
      case "exited", "dead", "stopped" -> true;
      case "created" -> container.created().plus(NEVER_STARTED).isBefore(Instant.now());
      default -> false;
    };
  }

  /** Removes what killed runs have left. */
  public void removeAbandoned() {
    engine.containers(LABEL).stream()
        .filter(Session::isAbandoned)
        .forEach(listed -> remove(engine.container(listed.id())));
  }

  private void remove(Container container) {
    try {
      container.remove();
    } catch (Problem problem) {
      warnings.accept(
          problem
              .withHint("the container ends by itself; `rdmatrix clean` then removes it")
              .asWarning());
    } finally {
      owned.remove(container);
    }
  }

  @Override
  public void close() {
    heartbeats.shutdownNow();
    Threads.end(removals);
    List.copyOf(owned).forEach(this::remove);
  }
}
