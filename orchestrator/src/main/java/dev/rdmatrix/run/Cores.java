package dev.rdmatrix.run;

import java.util.function.IntFunction;
import java.util.function.IntSupplier;

/** Shares the engine's cores among the steps that run. */
final class Cores {
  private final int total;
  private final IntSupplier cells;
  private int taken;
  private int takers;

  /** {@code cells} says how many can still run at once. */
  Cores(int total, IntSupplier cells) {
    this.total = total;
    this.cells = cells;
  }

  /** The work gets its part of what no other step has, and at least one core. */
  <T> T withShare(IntFunction<T> work) {
    int share = take(cells.getAsInt());
    try {
      return work.apply(share);
    } finally {
      giveBack(share);
    }
  }

  private synchronized int take(int sharers) {
    int share = Math.max(1, (total - taken) / Math.max(1, sharers - takers));
    taken += share;
    takers++;
    return share;
  }

  private synchronized void giveBack(int share) {
    taken -= share;
    takers--;
  }
}
