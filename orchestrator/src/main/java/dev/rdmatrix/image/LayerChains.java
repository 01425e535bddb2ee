package dev.rdmatrix.image;

import dev.rdmatrix.concurrent.Once;
import dev.rdmatrix.engine.ImageApi;
import dev.rdmatrix.event.Events;
import dev.rdmatrix.source.Proxies;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Works out which layers make up an image, once for each run. It pulls bases, and builds nothing.
 */
final class LayerChains {
  private static final String GUEST_BASE = "debian:13";

  private final ImageApi images;
  private final BaseImages bases;
  private final Layers layers;
  private final BuilderDialect dialect;
  private final Events events;
  private final BuildOptions options;
  private final Once<ImageRequest, LayerChain> cellChains = new Once<>();
  private final Map<ImageRequest, ImagePlan> plans = new ConcurrentHashMap<>();
  private final Once<GuestKernel, LayerChain> guestChains = new Once<>();

  LayerChains(
      ImageApi images,
      BaseImages bases,
      Layers layers,
      BuilderDialect dialect,
      Events events,
      BuildOptions options) {
    this.images = images;
    this.bases = bases;
    this.layers = layers;
    this.dialect = dialect;
    this.events = events;
    this.options = options;
  }

  LayerChain ofCell(ImageRequest request, Runnable beforeSlowWork) {
    return cellChains.get(
        request,
        () ->
            options
                .exclusivity()
                .shared(
                    () ->
                        request.recipe() instanceof ImageRequest.Recorded recorded
                            ? recordedChain(recorded, request.cc(), beforeSlowWork)
                            : chain(
                                planToBuild(request, beforeSlowWork),
                                layers.runner(request.cc()),
                                options.proxies(),
                                beforeSlowWork)));
  }

  private ImagePlan planToBuild(ImageRequest request, Runnable beforeSlowWork) {
    ImagePlan plan = imagePlan(request, name -> Optional.of(bases.get(name, beforeSlowWork)));
    plans.put(request, plan);
    return plan;
  }

  LayerChain ofShellPackages(LayerChain chain, ResolvedImage cell, ImageRequest request) {
    Layer layer = layers.shellPackages(request.shellPackages());
    return new LayerChain(
        chain.title(),
        Map.of(),
        cell,
        chain.proxies(),
        List.of(request.recipe() instanceof ImageRequest.Recorded ? layer.asRecorded() : layer));
  }

  LayerChain ofGuest(GuestKernel kernel) {
    return guestChains.get(
        kernel,
        () ->
            options
                .exclusivity()
                .shared(
                    () ->
                        chain(
                            new ImagePlan(
                                GUEST_BASE,
                                List.of(GUEST_BASE),
                                false,
                                false,
                                List.of(layers.guest())),
                            layers.guestKernel(kernel),
                            options.proxies(),
                            () -> {})));
  }

  /** The plan that was built, or else one made now, without pulling anything. */
  ImagePlan planOf(ImageRequest request) {
    return Optional.ofNullable(plans.get(request))
        .orElseGet(() -> imagePlan(request, bases::known));
  }

  String runnerKey(String cc) {
    return layers.runner(cc).key("");
  }

  private ImagePlan imagePlan(
      ImageRequest request, Function<String, Optional<ImageApi.Image>> base) {
    if (request.recipe() instanceof ImageRequest.BuiltIn recipe) {
      return new ImagePlan(
          recipe.base(),
          List.of(recipe.base()),
          false,
          recipe.install(),
          layers.builtIn(recipe, request));
    }
    var recipe = (ImageRequest.Own) request.recipe();
    Dockerfile dockerfile = Dockerfile.read(recipe.dockerfile());
    List<String> from = dockerfile.images(recipe.arguments(), dialect.platformArguments());
    boolean triggers =
        from.stream()
            .flatMap(name -> base.apply(name).stream())
            .anyMatch(ImageApi.Image::hasTriggers);
    return new ImagePlan(
        String.valueOf(recipe.dockerfile().getFileName()),
        from,
        true,
        false,
        layers.own(recipe, dockerfile, triggers, request));
  }

  private LayerChain chain(
      ImagePlan imagePlan, Layer last, Proxies proxies, Runnable beforeSlowWork) {
    Map<String, String> contents = new LinkedHashMap<>();
    ResolvedImage base = null;
    for (String name : imagePlan.bases()) {
      base = new ResolvedImage(bases.get(name, beforeSlowWork), name, false);
      contents.put(name, base.image().content());
    }
    return new LayerChain(
        imagePlan.title(),
        contents,
        imagePlan.namesItsBases() ? null : base,
        proxies,
        Stream.concat(imagePlan.layers().stream(), Stream.of(last)).toList());
  }

  /** The step runner is always today's, since it must speak as we do. */
  private LayerChain recordedChain(
      ImageRequest.Recorded recorded, String cc, Runnable beforeSlowWork) {
    Layer runner = layers.runner(cc).asRecorded();
    return recorded
        .original()
        .flatMap(
            original ->
                new OriginalImage(images, bases, events)
                    .find(original, recorded.saved())
                    .map(
                        image ->
                            new LayerChain(
                                "the recorded image",
                                Map.of(),
                                image,
                                recorded.proxies(),
                                original.runner().equals(runnerKey(cc))
                                    ? List.of()
                                    : List.of(runner))))
        .orElseGet(() -> chain(recorded.imagePlan(), runner, recorded.proxies(), beforeSlowWork));
  }
}
