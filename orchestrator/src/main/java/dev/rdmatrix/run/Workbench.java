package dev.rdmatrix.run;

import dev.rdmatrix.caches.Volumes;
import dev.rdmatrix.caches.WorkFolders;
import dev.rdmatrix.config.FeatureSettings;
import dev.rdmatrix.engine.Engine;
import dev.rdmatrix.engine.Session;
import dev.rdmatrix.features.Configuration;
import dev.rdmatrix.features.FeatureProbes;
import dev.rdmatrix.image.BuildOptions;
import dev.rdmatrix.image.CellImage;
import dev.rdmatrix.image.ImageStore;
import dev.rdmatrix.image.Sharing;
import dev.rdmatrix.problem.NearName;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.rdma.Guests;
import dev.rdmatrix.results.CacheFolder;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.LastUse;
import dev.rdmatrix.source.Downloads;
import dev.rdmatrix.source.Proxies;
import dev.rdmatrix.source.Snapshot;
import dev.rdmatrix.tasks.Gate;
import dev.rdmatrix.tasks.Lazy;
import dev.rdmatrix.tasks.Threads;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** A connection to the engine, with what every command that builds or runs needs on it. */
public final class Workbench implements AutoCloseable {
  private static final long MEMORY_PER_CELL = 2L << 30;

  /** What the command line says. {@code jobs} and {@code network} are empty for the defaults. */
  public record Options(
      Optional<Integer> jobs,
      Optional<String> network,
      boolean pull,
      boolean noCache,
      Sharing.Settings sharing,
      Map<String, String> environment,
      Path cache,
      Path facts) {
    public Options(
        Optional<Integer> jobs,
        Optional<String> network,
        boolean pull,
        boolean noCache,
        Sharing.Settings sharing,
        Map<String, String> environment,
        Path cache) {
      this(jobs, network, pull, noCache, sharing, environment, cache, CacheFolder.FACTS.in(cache));
    }

    /** Takes a source from its folder, or downloads it. */
    public Function<SourceRequest, Snapshot> source(Events events) {
      var downloads = new Downloads(cache, Proxies.from(environment), events);
      return request -> request.take(downloads, pull);
    }

    /** Keeps what is found out about images apart from what other runs trust. */
    public Options withFactsIn(Path folder) {
      return new Options(jobs, network, pull, noCache, sharing, environment, cache, folder);
    }
  }

  private final Options options;
  private final Events events;

  private final Engine engine;
  private final Session session;
  private final FeatureProbes probes;
  private final Gate gate = new Gate();
  private final Lazy<Engine.Facts> facts;
  private final Lazy<Optional<String>> network = new Lazy<>(this::chooseNetwork);

  /** Takes the engine over, and closes it in the end. */
  public Workbench(Engine engine, String id, Options options, Events events) {
    this.options = options;
    this.events = events;
    this.engine = engine;
    facts = new Lazy<>(engine::facts);

    session = new Session(engine, id, events::warn);
    probes = new FeatureProbes(session, options.facts(), events);
  }

  /**
   * Starts on the questions that every run has. Whoever needs an answer gets it, or its failure.
   */
  public Workbench askingAhead() {
    var unused = Threads.detached("engine facts", () -> List.of(facts(), network()));
    return this;
  }

  public Session session() {
    return session;
  }

  /** What an exclusive step closes to all other work. */
  Gate gate() {
    return gate;
  }

  public Engine.Facts facts() {
    return facts.get();
  }

  public ImageStore images(int buildsAtOnce, Path logs) {
    session.removeAbandoned();
    return new ImageStore(
        engine,
        session,
        events,
        new BuildOptions(
            options.pull(),
            options.noCache(),
            buildsAtOnce,
            gate,
            network(),
            Proxies.from(options.environment()),
            options.sharing(),
            options.cache(),
            options.facts(),
            logs));
  }

  Configuration configure(CellPlan plan, CellImage image) {
    FeatureSettings settings = plan.file().features();
    return new Configuration(
        plan.cell(),
        plan.variables(),
        image.rdmaCore(),
        probes.probe(image, plan.cell(), settings.features()),
        settings,
        plan.additions().forced(),
        events::warn);
  }

  Volumes volumes() {
    return new Volumes(engine, new LastUse(options.cache()));
  }

  WorkFolders workFolders() {
    return new WorkFolders(options.cache(), volumes(), events);
  }

  boolean sharesImages() {
    return options.sharing().push() || options.sharing().folder().isPresent();
  }

  public Guests guests(ImageStore images) {
    return new Guests(session, images::guest, facts().memory());
  }

  /** The network of builds and cells; empty for the engine's default. */
  public Optional<String> network() {
    return network.get();
  }

  private Optional<String> chooseNetwork() {
    List<String> networks = engine.networks();
    if (options.network().isEmpty()) {
      return networks.contains("bridge") || networks.contains("podman")
          ? Optional.empty()
          : Optional.of("host");
    }
    String named = options.network().get();
    if (!networks.contains(named)
        && !named.matches("host|none|default|container:.+|slirp4netns.*|pasta.*")) {
      throw Problem.usage("the engine has no network named \"" + named + "\"")
          .withHint(NearName.hint(named, networks, "it has"));
    }
    return options.network();
  }

  /** By default each cell has two cores, on a machine with four or more, and room in memory. */
  public int cellsAtOnce(List<CellPlan> plans, boolean withGuests) {
    long each =
        plans.stream()
            .mapToLong(
                plan ->
                    plan.container().memory().orElse(MEMORY_PER_CELL)
                        + (withGuests && plan.needsDevice() ? plan.file().vm().memory() : 0))
            .max()
            .orElse(MEMORY_PER_CELL);
    int cores = facts().cpus();
    int fitting = (int) Math.min(Math.min(cores, Math.max(2, cores / 2)), facts().memory() / each);
    return Math.max(1, Math.min(options.jobs().orElse(fitting), plans.size()));
  }

  @Override
  public void close() {
    session.close();
    engine.close();
  }
}
