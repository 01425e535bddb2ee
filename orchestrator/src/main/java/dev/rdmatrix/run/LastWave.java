package dev.rdmatrix.run;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * A step keeps the share of the cores that it started with. So when fewer cells are left than can
 * run at once, and the running ones are about to end, those left wait a moment to get the cores of
 * all.
 */
final class LastWave {
  /** As a part of a cell's time: both how near its end a cell must be, and the longest wait. */
  private static final double MOMENT = 0.1;

  private final LongSupplier nanos;
  private final Map<String, Long> starts = new HashMap<>();
  private long latestEnd;
  private long latestLength;

  LastWave(LongSupplier nanos) {
    this.nanos = nanos;
  }

  void started(String cell) {
    starts.put(cell, nanos.getAsLong());
  }

  void ended(String cell) {
    latestEnd = nanos.getAsLong();
    latestLength = latestEnd - requireNonNull(starts.remove(cell));
  }

  /**
   * How much longer the next cell should wait. The cell that has just ended is the measure of the
   * others.
   */
  Duration delay(int waiting, int cellsAtOnce) {
    boolean worthIt =
        latestLength > 0
            && waiting < cellsAtOnce
            && !starts.isEmpty()
            && starts.values().stream()
                .allMatch(start -> latestEnd - start >= (1 - MOMENT) * latestLength);
    return Duration.ofNanos(
        worthIt ? Math.max(0, latestEnd + (long) (MOMENT * latestLength) - nanos.getAsLong()) : 0);
  }
}
