package dev.rdmatrix.run;

import dev.rdmatrix.caches.CompilerCaches;
import java.util.Comparator;
import java.util.Optional;

/**
 * What a run takes over from earlier ones. A bundle's run takes nothing, and leaves nothing.
 *
 * @param startOrder of the cells' ids
 */
public record Reuse(
    Optional<CompilerCaches.Settings> compilerCache,
    boolean incremental,
    Comparator<String> startOrder) {
  public static final Reuse NOTHING =
      new Reuse(Optional.empty(), false, Comparator.comparingInt(unused -> 0));
}
