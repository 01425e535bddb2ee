package dev.rdmatrix.config;

import dev.rdmatrix.problem.Problem;
import java.util.Locale;

/** The start of the names under which images are shared. */
public final class Registry {
  private Registry() {}

  /** In lower case, since a repository's name on GitHub need not be, and an image's must. */
  public static String prefix(String text) {
    String prefix = text.strip().toLowerCase(Locale.ROOT).replaceFirst("/+$", "");
    if (!prefix.matches("[a-z0-9][a-z0-9.-]*(:\\d+)?(/[a-z0-9][\\w.-]*)*")
        || prefix.equals("rdmatrix")) {
      throw Problem.usage("\"" + text + "\" is not a place in a registry")
          .withHint(
              "write HOST/PATH, with no scheme and no tag, such as registry.example.com/mylib/ci");
    }
    return prefix;
  }
}
