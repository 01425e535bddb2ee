package dev.rdmatrix.image;

import static java.util.Objects.requireNonNull;

import dev.rdmatrix.concurrent.Once;
import dev.rdmatrix.engine.BuildApi;
import dev.rdmatrix.engine.ImageApi;
import dev.rdmatrix.engine.LastUse;
import dev.rdmatrix.engine.Session;
import dev.rdmatrix.event.Event;
import dev.rdmatrix.event.Events;
import dev.rdmatrix.io.ScratchFile;
import dev.rdmatrix.io.Sha256;
import dev.rdmatrix.record.CellRecord;
import dev.rdmatrix.source.Downloads;
import dev.rdmatrix.source.GitCheckouts;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives cells their images: each is named by its content, and built only when the engine lacks it.
 */
public final class ImageStore {
  /** The start of the name of every image that we make. */
  public static final String PREFIX = "rdmatrix/";

  /** On a stage that one of our Dockerfiles only copies from, and that so has no name. */
  public static final String STAGE_LABEL = "rdmatrix.stage";

  private final ImageApi images;
  private final Events events;
  private final BuildOptions options;
  private final GitCheckouts checkouts;
  private final LayerChains chains;
  private final SharedImages sharing;
  private final BuildApi buildApi;
  private final BuilderDialect dialect;
  private final ImageCheck check;
  private final LayerBuilder builds;
  private final Once<String, Optional<ImageApi.Image>> present = new Once<>();
  private final Once<String, ResolvedImage> built = new Once<>();

  public ImageStore(
      ImageApi images,
      BuildApi buildApi,
      Session session,
      GitCheckouts checkouts,
      Events events,
      BuildOptions options) {
    this.checkouts = checkouts;
    this.images = images;
    this.events = events;
    this.options = options;
    var bases = new BaseImages(images, events, options.pull());
    var layers =
        new Layers(
            new Downloads(options.cache(), options.proxies(), events), checkouts, options.pull());
    sharing = new SharedImages(images, events, options.sharing());
    this.buildApi = buildApi;
    dialect = new BuilderDialect(buildApi, bases, options);
    chains = new LayerChains(images, bases, layers, dialect, events, options);
    check = new ImageCheck(session, options.facts(), options.logs());
    builds = new LayerBuilder(buildApi, images, events, options);
  }

  /** Whether a name has the shape that we give, and is not just a user's with the same start. */
  public static boolean isOurs(String name) {
    return name.matches("(.*/)?" + PREFIX + "[a-z-]+:[0-9a-f]{" + Layer.KEY_IN_NAME + "}");
  }

  /** {@code beforeSlowWork} is told when the image turns out not to be ready at once. */
  public CellImage prepare(ImageRequest request, Runnable beforeSlowWork) {
    LayerChain chain = chains.ofCell(request, beforeSlowWork);
    ResolvedImage obtained = obtain(chain, chain.layers().size() - 1, beforeSlowWork);
    ImageApi.Image found = obtained.image();
    ImageFacts facts = transfer(() -> check.facts(found.id(), request.cc(), beforeSlowWork));
    facts.checkAgainst(request);
    new LastUse(options.cache()).note(found.id());
    if (!(request.recipe() instanceof ImageRequest.Recorded)) {
      offer(obtained.name(), true);
    }
    ImageRequest.Commits commits = commitsOf(request);
    CellRecord.RdmaCore rdmaCore = facts.rdmaCore(request);
    ResolvedImage top =
        request.shellPackages().isEmpty()
            ? obtained
            : obtain(chains.ofShellPackages(chain, obtained, request), 0, beforeSlowWork);
    return new CellImage(
        new CellRecord.Image(top.image().id(), top.name(), top.built()),
        found.content(),
        compilerCacheKey(found, request),
        chain.bases(),
        found.environment(),
        facts,
        commits.rdmaCore().map(rdmaCore::at).orElse(rdmaCore),
        commits.setup(),
        check.symbols(found.id()));
  }

  /** The name that its image has, or would get. This pulls its base, and builds nothing. */
  public String nameOf(ImageRequest request) {
    return chains.ofCell(request, () -> {}).name();
  }

  /** The same for the image of the guests with this kernel. */
  public String nameOf(GuestKernel kernel) {
    return chains.ofGuest(kernel).name();
  }

  /** Empty if the engine does not have it. */
  public Optional<String> contentOf(String name) {
    return images.find(name).map(ImageApi.Image::content);
  }

  public ImageRequest.Commits commitsOf(ImageRequest request) {
    return request.commits(checkouts);
  }

  /**
   * It rests on content, not on recipes: a rebuild may bring another assembler, which ccache would
   * not notice. A bundle's image could claim any base, and so shares with no other.
   */
  private String compilerCacheKey(ImageApi.Image image, ImageRequest request) {
    return check
        .baseContent(image.id())
        .filter(base -> !(request.recipe() instanceof ImageRequest.Recorded))
        .map(base -> new Sha256().add(base).add(request.cc()).hex())
        .orElse(image.content());
  }

  /** The id of the image that guests with this kernel run from. */
  public String guest(GuestKernel kernel) {
    String usual = guestImage(kernel.atRelease(Optional.empty()));
    boolean otherRelease =
        kernel.source() instanceof GuestKernel.Debian debian
            && debian
                .release()
                .filter(wanted -> !wanted.equals(transfer(() -> check.kernelRelease(usual))))
                .isPresent();
    return otherRelease ? guestImage(kernel) : usual;
  }

  private String guestImage(GuestKernel kernel) {
    ResolvedImage guest = obtain(chains.ofGuest(kernel), 1, () -> {});
    new LastUse(options.cache()).note(guest.image().id());
    offer(guest.name(), true);
    return guest.image().id();
  }

  /**
   * What the image was made from, even if those files have been edited since. This pulls and builds
   * nothing, so it also describes an image that could not be made.
   */
  public ImagePlan imagePlan(ImageRequest request) {
    return chains.planOf(request);
  }

  /** Tells today's step runner from that of any other release. */
  public String runner(String cc) {
    return chains.runnerKey(cc);
  }

  public ScratchFile.Piece save(String imageId, ScratchFile scratch) {
    return images.save(imageId, tar -> scratch.append(tar::transferTo));
  }

  private ResolvedImage obtain(LayerChain chain, int index, Runnable beforeSlowWork) {
    if (index < 0) {
      return requireNonNull(chain.base());
    }
    Layer layer = chain.layers().get(index);
    String name = chain.name(index);
    Optional<ImageApi.Image> found =
        options.noCache() ? Optional.empty() : present.get(name, () -> images.find(name));
    if (found.isPresent()) {
      return new ResolvedImage(found.get(), name, false);
    }
    beforeSlowWork.run();
    boolean shared = !layer.kind().equals(Layer.RECORDED);
    Optional<ImageApi.Image> fetched =
        shared && !options.noCache() ? transfer(() -> sharing.fetch(name)) : Optional.empty();
    if (fetched.isPresent()) {
      return new ResolvedImage(fetched.get(), name, false);
    }
    ImageApi.Image parent =
        index == 0 && chain.base() == null
            ? null
            : obtain(chain, index - 1, beforeSlowWork).image();
    ResolvedImage image = built.get(name, () -> build(chain, index, name, parent));
    // The last layer is shared only once it has passed its check.
    if (shared && index < chain.layers().size() - 1) {
      offer(name, false);
    }
    return image;
  }

  private ResolvedImage build(
      LayerChain chain, int index, String name, ImageApi.@Nullable Image parent) {
    Layer layer = chain.layers().get(index);
    Map<String, String> arguments = new TreeMap<>(chain.proxies().variables());
    arguments.putAll(layer.arguments());
    if (parent != null) {
      arguments.put("BASE", parent.id());
      if (layer.kind().equals(Layers.RUNNER)) {
        arguments.put("RDMATRIX_BASE_CONTENT", parent.content());
      } else if (layer.kind().equals(Layers.GUEST_KERNEL)) {
        arguments.put("DEBIAN", requireNonNull(chain.base()).image().id());
      }
    }
    var earlier = new EarlierBuilds(images, options.facts());
    Optional<String> below =
        Optional.ofNullable(parent)
            .map(ImageApi.Image::id)
            .filter(id -> EarlierBuilds.serves(layer));
    below
        .filter(id -> !options.noCache())
        .flatMap(id -> earlier.find(layer, id))
        .ifPresent(id -> arguments.put("EARLIER", id));
    List<String> commits =
        chain.layers().subList(0, index + 1).stream()
            .flatMap(each -> each.commit().stream())
            .toList();
    ResolvedImage image;
    try (BuildApi.LocalNames local = buildApi.localNames(options.network())) {
      BuilderDialect.Fitted fitted =
          dialect.fit(layer, arguments, chain.repositoriesKey(index), local);
      image =
          builds.run(
              fitted.layer(),
              name,
              chain.title(),
              fitted.arguments(),
              made -> events.emit(new Event.ImageMade(made, commits)));
    }
    below.ifPresent(id -> earlier.note(layer, id, name));
    return image;
  }

  /** Pulls, downloads and checks wait for an exclusive step, as builds do. */
  private <T> T transfer(Supplier<T> work) {
    return options.exclusivity().shared(work);
  }

  private void offer(String name, boolean last) {
    options.exclusivity().runShared(() -> sharing.offer(name, last, options.noCache()));
  }
}
