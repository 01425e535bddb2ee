package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A command that has ended, and the results that it left. */
record Ran(int exitCode, String stdout, String stderr, Path folder, JsonNode results) {
  Ran exits(int expected) {
    assertThat(exitCode).as("%s%n%s", stderr, stdout).isEqualTo(expected);
    assertThat(stderr + stdout).doesNotContain("internal error", "\tat dev.rdmatrix");
    return this;
  }

  /** A value of each cell, by JSON pointer. */
  List<String> cells(String pointer) {
    return results.path("cells").valueStream().map(cell -> cell.at(pointer).asText()).toList();
  }

  /** A value of each step of the first cell. */
  List<String> steps(String pointer) {
    return results
        .at("/cells/0/steps")
        .valueStream()
        .map(step -> step.at(pointer).asText())
        .toList();
  }

  String log(int step) {
    return file(steps("/log").get(step));
  }

  /** The log of this step in each cell. */
  List<String> logs(int step) {
    return cells("/steps/" + step + "/log").stream().map(this::file).toList();
  }

  String file(String relative) {
    return Project.read(folder.resolve(relative));
  }

  /** The full path of the first cell's bundle. */
  String bundle() {
    return folder.resolve(cells("/bundle").get(0)).toString();
  }

  /** The kinds of layer that were built, such as toolchain. */
  List<String> built() {
    return Pattern.compile("(?m)^build ([a-z-]+):.*\\.\\.\\.$")
        .matcher(stderr)
        .results()
        .map(found -> found.group(1))
        .toList();
  }

  Ran leftNoContainer() {
    assertThat(TestEngine.containersOf(results.path("run").asText())).isEmpty();
    return this;
  }
}
