package dev.rdmatrix.image;

import dev.rdmatrix.io.Sha256;
import dev.rdmatrix.source.Proxies;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Layers on a base. A key rests on the keys before it, not on their images, so that the last layer
 * can be looked up without any of the others.
 *
 * @param base null when the first layer names its own
 */
record LayerChain(
    String title,
    Map<String, String> bases,
    @Nullable ResolvedImage base,
    Proxies proxies,
    List<Layer> layers) {
  /**
   * The key of the last layer below this one that could have changed where packages come from, or
   * else the base's.
   */
  String repositoriesKey(int index) {
    return key(
        IntStream.range(0, index)
            .filter(below -> layers.get(below).kind().matches("project|setup"))
            .max()
            .orElse(-1));
  }

  /** That of its last layer's image. */
  String name() {
    return name(layers.size() - 1);
  }

  String name(int index) {
    return Layer.imageName(layers.get(index).kind(), key(index));
  }

  String key(int index) {
    if (index >= 0) {
      return layers.get(index).key(key(index - 1));
    }
    var sum = new Sha256();
    bases.values().forEach(sum::add);
    return base == null ? sum.hex() : base.image().content();
  }
}
