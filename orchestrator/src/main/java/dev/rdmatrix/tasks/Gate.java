package dev.rdmatrix.tasks;

import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Lets any amount of work go on side by side, or one piece alone. Turns are taken in order. */
public final class Gate {
  private static final int ALL = Integer.MAX_VALUE;

  private final Semaphore places = new Semaphore(ALL, true);

  /** The work must not wait for other work that has yet to pass this gate. */
  public <T> T beside(Supplier<T> work) {
    return Threads.holding(places, 1, work);
  }

  public void runBeside(Runnable work) {
    beside(Threads.supplier(work));
  }

  public <T> T alone(Supplier<T> work) {
    return Threads.holding(places, ALL, work);
  }
}
