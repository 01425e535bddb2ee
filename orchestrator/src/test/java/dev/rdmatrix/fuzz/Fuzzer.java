package dev.rdmatrix.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/**
 * What scripts/fuzz and Jazzer call. Jazzer finds its method by name, so we need none of its API.
 */
public final class Fuzzer {
  private Fuzzer() {}

  /**
   * Writes each target's seeds into a folder of its own below the given one, and prints its name.
   */
  public static void main(String[] arguments) throws IOException {
    for (Target target : Target.values()) {
      String name = target.name().toLowerCase(Locale.ROOT);
      Path corpus = Files.createDirectories(Path.of(arguments[0], name));
      List<byte[]> seeds = Seeds.of(target);
      for (int i = 0; i < seeds.size(); i++) {
        Files.write(corpus.resolve("seed-" + i), seeds.get(i));
      }
      System.out.println(name);
    }
  }

  /** Loads the classes before the clock starts, or the first input would count as a hang. */
  public static void fuzzerInitialize() throws IOException {
    for (byte[] seed : Seeds.of(target())) {
      fuzzerTestOneInput(seed);
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    target().refusal(input, Path.of(System.getProperty("fuzz.scratch")));
  }

  private static Target target() {
    return Target.valueOf(System.getProperty("fuzz.target").toUpperCase(Locale.ROOT));
  }
}
