package dev.rdmatrix.config;

import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.matrix.Variables;
import dev.rdmatrix.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A file's {@code secrets}, by name, and its {@code redact} patterns. */
public record Privacy(List<String> secrets, List<Pattern> redact) {
  static Privacy read(Fields file, List<Cell> cells) {
    return new Privacy(
        file.parseEach("secrets", text -> secret(text.strip(), cells)).stream().distinct().toList(),
        file.parseEach("redact", StepReader::outputPattern));
  }

  private static String secret(String name, List<Cell> cells) {
    Variables.checkLateName(name);
    cells.forEach(cell -> refuseValue(name, cell.variables()));
    return name;
  }

  /** Refuses a secret among variables that are recorded. */
  public void checkAbsentFrom(Map<String, String> variables) {
    secrets.forEach(name -> refuseValue(name, variables));
  }

  private static void refuseValue(String name, Map<String, String> variables) {
    if (variables.containsKey(name)) {
      throw Problem.usage(
              name
                  + " is a secret, and a value in a cell, in \"env\" or in --env would be recorded")
          .withHint("set it in the environment that rdmatrix runs in");
    }
  }
}
