package dev.rdmatrix.run;

import dev.rdmatrix.config.Step;
import dev.rdmatrix.results.StepRecord;
import dev.rdmatrix.tasks.Gate;
import java.util.function.Supplier;

/** How the steps of all cells share a machine that has {@code cpus} cores. */
record Turns(Gate gate, Locks locks, Cores cores, int cpus) {
  /** Waits in a fixed order, and for nothing while holding what others need to get there. */
  StepRecord take(Step step, String imageId, Supplier<StepRecord> work) {
    Supplier<StepRecord> gated = () -> step.exclusive() ? gate.alone(work) : gate.beside(work);
    return step.lock().map(name -> locks.holding(name, imageId, gated)).orElseGet(gated);
  }
}
