package dev.rdmatrix.config;

import dev.rdmatrix.matrix.Variables;
import dev.rdmatrix.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The names, perhaps with {@code *}, of the caller's variables that steps get. */
public record PassEnv(List<String> patterns) {
  /**
   * A wildcard must not carry these over: they describe the caller's machine, not the container.
   */
  private static final Set<String> OF_THE_MACHINE =
      Set.of("PATH", "HOME", "USER", "LOGNAME", "PWD", "SHELL", "TMPDIR", Variables.CXX);

  static PassEnv read(Fields file) {
    return new PassEnv(file.parseEach("pass_env", PassEnv::pattern));
  }

  private static String pattern(String text) {
    String pattern = text.strip();
    if (!pattern.contains("*")) {
      Variables.checkLateName(pattern);
    } else if (!pattern.matches("[\\w*]+")) {
      throw Problem.usage("\"" + text + "\" is not a pattern for names")
          .withHint("use letters, digits, _ and *");
    }
    return pattern;
  }

  boolean passes(String name) {
    return patterns.contains(name)
        || (Variables.isFree(name)
            && !OF_THE_MACHINE.contains(name)
            && patterns.stream()
                .anyMatch(pattern -> name.matches(pattern.replaceAll("\\*+", ".*"))));
  }

  Map<String, String> from(Map<String, String> environment) {
    Map<String, String> passed = new TreeMap<>(environment);
    passed.keySet().removeIf(name -> !passes(name));
    passed.forEach(
        (name, value) ->
            Variables.checkText("the value of " + name + " in your environment", value));
    return passed;
  }
}
