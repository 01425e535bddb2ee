package dev.rdmatrix.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Makes ids such as {@code debian-12-clang-src-n_6}. An id depends on its cell's declared variables
 * alone. Each kind of part has a shape of its own, so that a plain id can be read back in only one
 * way; any value outside those shapes adds a hash.
 */
final class CellId {
  private static final int LONGEST = 80;

  private final List<String> parts = new ArrayList<>();
  private boolean lossy;

  private CellId() {}

  static String of(Map<String, String> declared, CellRules.Base base) {
    var id = new CellId();
    for (String name : Variables.BUILT_IN) {
      String value = declared.get(name);
      if (value != null) {
        id.addBuiltIn(name, value, base);
      }
    }
    var sorted = new TreeMap<>(declared);
    sorted.forEach(
        (name, value) -> {
          if (!Variables.BUILT_IN.contains(name)) {
            id.add(
                name + "_" + value,
                name.matches("[A-Z][A-Z0-9_]*") && value.matches("[a-z0-9.]*[a-z0-9]"));
          }
        });
    String readable = id.parts.isEmpty() ? "cell" : String.join("-", id.parts);
    if (!id.lossy && readable.length() <= LONGEST) {
      return readable;
    }
    return readable.substring(0, Math.min(readable.length(), LONGEST))
        + "-"
        + hash(CellLine.format(sorted));
  }

  private void addBuiltIn(String name, String value, CellRules.Base base) {
    switch (name) {
      case Variables.OS ->
          add(
              value,
              Distro.named(value)
                  .filter(distro -> base == CellRules.Base.DISTRO || distro.isInFirstRelease())
                  .isPresent());
      case Variables.OS_VER -> add(value, value.matches("\\d+(\\.\\d+)*|latest"));
      case Variables.CC -> add(value.replace("-", ""), CCompiler.named(value).isPresent());
      case Variables.BUILD_RDMA_CORE -> add(value.equals("1") ? "src" : "pkg", true);
      default -> add("rdma" + value, value.matches("\\d+(\\.\\d+)*"));
    }
  }

  private void add(String text, boolean plain) {
    lossy |= !plain;
    // Lower case, because ids name folders, and some file systems ignore case.
    String part =
        text.toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9_.]+", "-")
            .replaceAll("^[-.]+|[-.]+$", "");
    if (!part.isEmpty()) {
      parts.add(part);
    }
  }

  private static String hash(String line) {
    return UUID.nameUUIDFromBytes(line.getBytes(UTF_8)).toString().substring(0, 8);
  }
}
