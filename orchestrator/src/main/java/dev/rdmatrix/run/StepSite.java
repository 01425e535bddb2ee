package dev.rdmatrix.run;

import dev.rdmatrix.config.Step;
import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.results.Events;
import dev.rdmatrix.results.RunFolder;
import dev.rdmatrix.results.Secrets;
import java.nio.file.Path;

/**
 * Where one attempt at a step runs, and where it leaves its files.
 *
 * @param number the step's place in its cell, from 1
 * @param attempt from 1
 */
record StepSite(
    Cell cell, Step step, int number, int attempt, Stage stage, CellFiles files, Events events) {
  Path file(String suffix) {
    return Path.of(
        files.step(number, step.name()) + (attempt == 1 ? "" : ".attempt" + attempt) + suffix);
  }

  RunFolder folder() {
    return files.run();
  }

  Secrets secrets() {
    return files.redaction().secrets();
  }

  StepSite nextAttempt() {
    return new StepSite(cell, step, number, attempt + 1, stage, files, events);
  }
}
