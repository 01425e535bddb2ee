package dev.rdmatrix.scaffold;

import dev.rdmatrix.matrix.Axes;
import dev.rdmatrix.matrix.CellLine;
import dev.rdmatrix.matrix.Variables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The part of a new matrix file that declares its cells. */
final class CellsText {
  private CellsText() {}

  /** Two cells that need only Debian's images and mirrors, and more to switch on. */
  static String starter() {
    List<String> lines = new ArrayList<>();
    lines.add("// \"OS=debian OS_VER=12 CC=clang " + Variables.BUILD_RDMA_CORE + "=1\",");
    for (String os : List.of("ubuntu", "fedora", "rockylinux")) {
      lines.add("// \"OS=%s OS_VER=%s CC=gcc\",".formatted(os, Platform.defaultVersion(os)));
    }
    lines.add("\"OS=debian OS_VER=12 CC=gcc\",");
    lines.add("\"OS=debian OS_VER=13 CC=gcc\",");
    return "// One line, one cell. Take the slashes off those that you support too.\n"
        + Jsonc.block("\"cells\": [", lines, "],");
  }

  static String lines(List<Map<String, String>> cells) {
    return Jsonc.block(
        "\"cells\": [",
        cells.stream().map(cell -> Jsonc.text(CellLine.format(cell)) + ",").toList(),
        "],");
  }

  static String matrix(Axes matrix) {
    List<String> lines = new ArrayList<>();
    matrix
        .axes()
        .forEach((name, values) -> lines.add(Jsonc.text(name) + ": " + Jsonc.list(values) + ","));
    entries("exclude", matrix.exclude()).forEach(lines::add);
    entries("include", matrix.include()).forEach(lines::add);
    return Jsonc.block("\"matrix\": {", lines, "},");
  }

  private static Stream<String> entries(String key, List<Map<String, String>> entries) {
    List<String> lines =
        entries.stream().map(entry -> "{ " + Jsonc.members(entry) + " },").toList();
    return lines.isEmpty()
        ? Stream.empty()
        : Stream.of(Jsonc.block(Jsonc.text(key) + ": [", lines, "],"));
  }
}
