package dev.rdmatrix.scaffold;

import dev.rdmatrix.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the distro that a job runs on: its container's, that of a matrix key, or its runner's. */
final class JobPlatform {
  /** The first wins: beside an image, "os" is only the machine that starts it. */
  private static final List<String> KEYS =
      List.of("CONTAINER", "IMAGE", "DISTRO", "DISTRIBUTION", "OS", "RUNNER", "RUNS_ON");

  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\{\\{\\s*matrix\\.([\\w.-]+)\\s*}}");
  private static final Pattern NOT_LINUX = Pattern.compile("(?i)\\b(macos|windows)");

  private final String container;
  private final String runner;
  private final Consumer<String> notes;

  JobPlatform(Yaml job, Consumer<String> notes) {
    this.notes = notes;
    container = job.get("container").map(it -> it.get("image").orElse(it).text()).orElse("");
    runner = job.get("runs-on").map(it -> String.join(" ", it.leaves("").values())).orElse("");
  }

  /** Whether OS and OS_VER take this key's place. */
  boolean uses(String key) {
    return KEYS.contains(Translation.wordOf(key)) || references(container).anyMatch(key::equals);
  }

  Platform ofRow(Map<String, String> row) {
    String image = filled(container, row);
    if (!image.isBlank()) {
      return platform(image);
    }
    Optional<Platform> named = ofKeys(row);
    if (named.isPresent()) {
      return named.get();
    }
    String label = filled(runner, row);
    if (Platform.named(label).isPresent() || NOT_LINUX.matcher(label).find()) {
      return platform(label);
    }
    notes.accept(
        "the distro of the runner \"" + label + "\" is not known, so its cells use debian");
    return platform("debian");
  }

  Optional<Platform> ofKeys(Map<String, String> row) {
    return KEYS.stream()
        .flatMap(
            word ->
                row.entrySet().stream().filter(it -> Translation.wordOf(it.getKey()).equals(word)))
        .filter(pair -> !pair.getValue().isBlank())
        .findFirst()
        .map(pair -> platform(pair.getValue()));
  }

  private Platform platform(String name) {
    Platform platform = Platform.named(name).orElseThrow(() -> unknown(name));
    if (platform.version().isEmpty() && name.endsWith("-latest")) {
      notes.accept(name + " is pinned to " + Platform.defaultVersion(platform.os()));
    }
    return platform;
  }

  private static Problem unknown(String name) {
    return Problem.usage(
        NOT_LINUX.matcher(name).find()
            ? name + " is not Linux"
            : name + " is not one of the built-in distros (image.base takes any image)");
  }

  private static Stream<String> references(String template) {
    return REFERENCE.matcher(template).results().map(found -> found.group(1));
  }

  /** A container may be given as an object with an image. */
  private static String filled(String template, Map<String, String> row) {
    return REFERENCE
        .matcher(template)
        .replaceAll(
            found ->
                Matcher.quoteReplacement(
                    row.getOrDefault(
                        found.group(1), row.getOrDefault(found.group(1) + ".image", ""))));
  }
}
