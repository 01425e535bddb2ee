package dev.rdmatrix.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.Shell;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** bin/rdmatrix as installed, through a link, with a script in the place of java. */
class LauncherTest {
  @TempDir Path folder;

  @BeforeEach
  void install() {
    Shell.run(
        folder,
        """
        mkdir -p 'my prefix'/{bin,share/rdmatrix} path jdk/bin
        cp '%s' 'my prefix/bin'
        touch 'my prefix/share/rdmatrix/rdmatrix.jar'
        ln -s '../my prefix/bin/rdmatrix' path
        cp "$(command -v bash)" "$(command -v readlink)" path
        """
            .formatted(Path.of("../bin/rdmatrix").toAbsolutePath()));
  }

  private void java(String answerToVersion) {
    Shell.run(
        folder,
        """
        cat >jdk/bin/java <<'END'
        #!/bin/sh
        if [ "$1" = -version ]; then echo '%s' >&2; else echo "started $*"; fi
        END
        chmod +x jdk/bin/java
        ln -s ../jdk/bin/java path
        """
            .formatted(answerToVersion));
  }

  private String launch(String javaHome) {
    return Shell.run(
        folder,
        "JAVA_HOME=%s PATH=$PWD/path path/rdmatrix list 2>&1 || echo \"exit $?\""
            .formatted(javaHome));
  }

  @Test
  void saysThatJavaIsMissing() {
    assertThat(launch("")).contains("no java on PATH", "install Java 17", "exit 3");
    java("openjdk version \"17.0.2\"");
    assertThat(launch("/gone")).contains("no java in JAVA_HOME: /gone", "exit 3");
  }

  @ParameterizedTest
  @CsvSource({"1.8.0_402, 'is Java 8, which is too old'", "11.0.2, is Java 11", "21, started"})
  void aReleaseFileSparesAskingJava(String version, String expected) {
    java("asked");
    Shell.run(folder, "echo 'JAVA_VERSION=\"" + version + "\"' >jdk/release");
    assertThat(launch("")).contains(expected).doesNotContain("asked");
  }

  @ParameterizedTest
  @CsvSource({
    "java version \"1.8.0_402\", 'is Java 8, which is too old'",
    "openjdk version \"16\" 2021-03-16, is Java 16",
    "no runtime is selected, does not tell its version: no runtime is selected"
  })
  void withNoReleaseFileJavaIsAsked(String answer, String expected) {
    java(answer);
    assertThat(launch("jdk")).contains(expected, "exit 3").doesNotContain("started");
  }

  @Test
  void startsTheJarBesideItOrSaysThatThereIsNone() {
    java("openjdk version \"17.0.2\"");
    assertThat(launch("")).endsWith("/my prefix/share/rdmatrix/rdmatrix.jar list\n");
    Shell.run(folder, "rm -r 'my prefix/share'");
    assertThat(launch("")).contains("has no jar beside it", "exit 3");
  }
}
