package dev.rdmatrix.image;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.rdmatrix.engine.Engine;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.source.Packed;
import dev.rdmatrix.source.Scratch;
import dev.rdmatrix.source.TarReader;
import dev.rdmatrix.source.Tree;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Loads the tar of {@code docker save} under one name of our choice. As it is, such a tar could
 * give any name, a base's too, and could pose as a step of another image in the builder's cache.
 */
final class SavedImage {
  private static final String MANIFEST = "manifest.json";
  private static final int LONGEST_MANIFEST = 1 << 20;

  private SavedImage() {}

  static void load(Engine engine, Tree.Content tar, String name) {
    try (var scratch = new Scratch();
        InputStream in = tar.open();
        Packed renamed =
            Packed.of(renamed(TarReader.read(new BufferedInputStream(in), scratch), name))) {
      engine.load(renamed.open());
    } catch (IOException e) {
      throw Problem.io("read the saved image", e);
    }
  }

  static Tree renamed(Tree saved, String name) throws IOException {
    var json = new ObjectMapper();
    JsonNode image;
    try (InputStream in = saved.content(file(saved, MANIFEST)).orElseThrow().open()) {
      image = json.readTree(in.readNBytes(LONGEST_MANIFEST)).path(0);
    }
    Tree kept = new Tree().add("config.json", saved, file(saved, image.path("Config").asText()));
    List<String> layers = new ArrayList<>();
    for (JsonNode layer : image.path("Layers")) {
      String path = layers.size() + "/layer.tar";
      kept.add(path, saved, file(saved, layer.asText()));
      layers.add(path);
    }
    return kept.add(
        MANIFEST,
        json.writeValueAsBytes(
            List.of(Map.of("Config", "config.json", "RepoTags", List.of(name), "Layers", layers))),
        0644);
  }

  /** A layer that an image has twice is a link the second time. */
  private static String file(Tree saved, String name) throws IOException {
    String real =
        Optional.ofNullable(saved.links().get(name))
            .flatMap(target -> TarReader.follow(name, target))
            .orElse(name);
    if (saved.content(real).isEmpty()) {
      throw new IOException("it lacks \"" + name + "\"");
    }
    return real;
  }
}
