package dev.rdmatrix.scaffold;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.Shell;
import dev.rdmatrix.config.Step;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BuildSystemsTest {
  private Sandbox project;

  @BeforeEach
  void makeProject(@TempDir Path folder) {
    project = new Sandbox(folder);
  }

  private String init(String name, String content) {
    return project.with("configure.ac", "").with(name, content.translateEscapes()).init();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          CMakeLists.txt | enable_testing()\\nADD_TEST (NAME a COMMAND a) | ctest --no-tests=error
          CMakeLists.txt | include(CTest)\\ngtest_discover_tests(a)       | " Passed
          meson.build    | test('a', a)                                   | ^Ok: +[1-9]
          Makefile.am    | TESTS += a                                     | ^PASS:
          Makefile.am    | check-local:\\n\\t./a                          | make check
          Makefile.in    | test: all\\n\\t./a                             | make test
          """)
  void declaredTestsGetAStep(String name, String content, String expected) {
    assertThat(init(name, content)).contains(expected);
    assertThat(project.read().steps()).extracting(Step::name).containsExactly("build", "test");
    assertThat(project.notes).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          CMakeLists.txt | enable_testing()\\n  # add_test(NAME a COMMAND a)
          CMakeLists.txt | add_test(NAME a COMMAND a)
          meson.build    | run_test(a)
          Makefile.am    | check_PROGRAMS = a\\nTESTS =\\nall-local:
          Makefile.in    | test := 1\\n.PHONY: check
          Makefile.in    | test: test.o
          Makefile.in    | test: a.o\\n\\techo linking\\n\\t$(CC) -o $@ a.o
          """)
  void withoutThemThereIsNoStepButANote(String name, String content) {
    assertThat(init(name, content)).contains("// Note: found no tests");
    assertThat(project.read().steps()).extracting(Step::name).containsExactly("build");
    assertThat(project.notes).singleElement().asString().contains("no test step");
  }

  @Test
  void testsCountInSubfoldersButNotInBuildFolders() {
    project
        .with("CMakeLists.txt", "enable_testing()")
        .with("out/CMakeFiles/log", "")
        .with("out/CTestTestfile.cmake", "add_test(a)");
    var systems = new BuildSystems(new ProjectFiles(project.folder));
    assertThat(systems.detect().orElseThrow().tests()).isEmpty();
    project.with("tests/unit/CMakeLists.txt", "add_test(a)");
    assertThat(systems.detect().orElseThrow().tests()).isPresent();
  }

  @Test
  void mesonIsInstalled() {
    assertThat(project.with("meson.build", "").with("Makefile", "").init())
        .contains("\"deb\": [\"meson\"]", "meson setup");
  }

  @Test
  void configureIsGeneratedByTheProjectsOwnScript() {
    Shell.run(project.folder, "touch configure.ac autogen.sh; chmod +x autogen.sh");
    assertThat(project.init()).contains("test -x configure || ./autogen.sh");
  }

  @Test
  void aConfigureWithNoSourceIsRunAsItIs() {
    assertThat(project.with("configure", "").init())
        .contains("[\"./configure\"")
        .doesNotContain("autoreconf");
  }

  @Test
  void makeRebuildsWithTheCellsCompilerAndVerbsGetADevice() {
    assertThat(project.with("Makefile", "CC = gcc\nLDLIBS = -libverbs\ncheck: a\n\t./a\n").init())
        .contains("make -B -j $JOBS CC=\\\"$CC\\\"", "Nothing to be done")
        .containsPattern("(?m)^ +\"rdma\": \"required\"");
  }

  @Test
  void anUnknownProjectIsRedUntilItIsEdited() {
    assertThat(project.init()).contains("\"exit 1\"");
    assertThat(project.notes).singleElement().asString().contains("found no CMake");
  }
}
