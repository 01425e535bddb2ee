package dev.rdmatrix.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.problem.Warning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that can be run, but probably do not say what was meant. */
class MatrixFileWarningsTest {
  @TempDir Path folder;
  private final List<Warning> warnings = new ArrayList<>();

  private void read(String text) throws IOException {
    new MatrixFileReader(warnings::add)
        .read(Files.writeString(folder.resolve("matrix.json"), text));
  }

  @Test
  void aValueThatNoCellHasIsAWarning() throws IOException {
    read(
        "{\"matrix\": {\"OS\": \"debian\", \"exclude\": {\"OS\": \"fedora\"}}, \"sets\": {\"a\": \"OS=ubuntu\"}, \"steps\": {\"run\": \"x\", \"if\": \"CC=clang RDMA_CORE_VER=44\"}}");
    assertThat(warnings)
        .extracting(warning -> warning.message().replaceFirst(".*:\\d+: ", ""))
        .containsExactly(
            "this excludes nothing: no cell has OS=fedora",
            "no cell matches OS=ubuntu",
            "no cell matches CC=clang");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          OS=debian RDMA_CORE_VER=45                         | add BUILD_RDMA_CORE=1 to build that release
          OS=debian OS_VERSION=12                            | did you mean OS_VER? If not, set that too
          OS=debian cc=clang                                 | did you mean CC? If not, set that too
          OS=debian BUILD_RDMACORE=1                         | did you mean BUILD_RDMA_CORE? If not, set that too
          OS=debian RDMA_CORE_VER=45 BUILD_RDMA_CORE=0       |
          OS=debian OS_VER=12-with-rdma-core-45              |
          OS=debian cc=clang CC=clang FC=flang RDMA_CORE_DIR=x |
          """)
  void aCellThatLooksLikeAnotherImageIsAWarning(String line, String hint) throws IOException {
    read("{\"cells\": \"%s\", \"steps\": {\"run\": \"x\"}}".formatted(line));
    assertThat(warnings).extracting(Warning::hint).isEqualTo(Stream.ofNullable(hint).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "image": {"base": "mine:1"}, "cells": "RDMA_CORE_VER=44" | RDMA_CORE_VER=44.0 has no effect
          "vm": {"driver": "siw"}, "cells": "OS=debian"            | no step runs in a guest
          """)
  void aChoiceThatNothingActsOnIsAWarning(String members, String warning) throws IOException {
    read("{%s, \"steps\": {\"run\": \"x\"}}".formatted(members));
    assertThat(warnings).singleElement().asString().contains(warning);
  }

  @Test
  void anOverrideCannotCompareTheReleaseOfADistrosRdmaCore() throws IOException {
    read(
        "{\"cells\": \"OS=debian\", \"overrides\": {\"if\": \"RDMA_CORE_VER>=40\", \"env\": {\"A\": 1}}, \"steps\": {\"run\": \"x\"}}");
    assertThat(warnings)
        .extracting(Warning::message)
        .singleElement()
        .asString()
        .endsWith("no cell matches RDMA_CORE_VER>=40");
  }

  @Test
  void aStepsVariableThatNamesItselfAsAShellWouldIsAWarning() throws IOException {
    read(
        "{\"cells\": \"OS=debian\", \"steps\": {\"run\": \"x\", \"env\": {\"PATH\": \"/x:$PATH\", \"R\": \"$RPATH\"}}}");
    assertThat(warnings).extracting(Warning::hint).containsExactly("write ${PATH} for its value");
  }

  @Test
  void aListThatBashWouldLetFailIsAWarningAtItsLine() throws IOException {
    read(
        "{\"cells\": \"OS=debian\", \"steps\": {\"run\": [\n\"echo\",\n\"cd build && make\",\n\"ctest\"]}}");
    assertThat(warnings)
        .singleElement()
        .satisfies(
            warning ->
                assertThat(warning.message()).contains("matrix.json:3:1", "cd build && make"));
  }

  @ParameterizedTest
  @CsvSource({"'\"make\\r\\nmake check\"'", "'[\"make\", \"make check\\r\"]'"})
  void aScriptWithWindowsLineEndsIsAWarning(String script) throws IOException {
    read("{\"cells\": \"OS=debian\", \"steps\": {\"run\": " + script + "}}");
    assertThat(warnings)
        .singleElement()
        .satisfies(warning -> assertThat(warning.message()).contains("matrix.json:1:", "CRLF"));
  }
}
