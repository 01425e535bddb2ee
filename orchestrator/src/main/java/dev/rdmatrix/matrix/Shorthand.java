package dev.rdmatrix.matrix;

import dev.rdmatrix.problem.Problem;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** {@code OS_VER=latest-with-rdma-core-45}: a distro version and an rdma-core release in a word. */
record Shorthand(String osVersion, String rdmaCore) {
  private static final Pattern SYNTAX = Pattern.compile("(.+)-with-rdma-core-(.+)");

  static Optional<Shorthand> in(String osVersion) {
    Matcher parts = SYNTAX.matcher(osVersion);
    return parts.matches()
        ? Optional.of(
            new Shorthand(
                Variables.tidy(Variables.OS_VER, parts.group(1)),
                Variables.tidy(Variables.RDMA_CORE_VER, parts.group(2))))
        : Optional.empty();
  }

  /** The variables with a shorthand among them spelled out. */
  static Map<String, String> expand(Map<String, String> variables) {
    var expanded = new LinkedHashMap<>(variables);
    String word = variables.getOrDefault(Variables.OS_VER, "");
    in(word)
        .ifPresent(
            shorthand -> {
              if (in(shorthand.osVersion).isPresent()) {
                throw Problem.usage("OS_VER=" + word + " names two releases of rdma-core")
                    .withHint("make a cell for each");
              }
              expanded.put(Variables.OS_VER, shorthand.osVersion);
              imply(expanded, word, Variables.BUILD_RDMA_CORE, "1");
              imply(expanded, word, Variables.RDMA_CORE_VER, shorthand.rdmaCore);
            });
    return expanded;
  }

  private static void imply(Map<String, String> variables, String word, String name, String value) {
    String declared = variables.putIfAbsent(name, value);
    if (declared != null && !declared.equals(value)) {
      throw Problem.usage(
              "OS_VER=%s means %s=%s, but the cell also says %s=%s"
                  .formatted(word, name, value, name, declared))
          .withHint("take one of them out, or exclude this combination");
    }
  }
}
