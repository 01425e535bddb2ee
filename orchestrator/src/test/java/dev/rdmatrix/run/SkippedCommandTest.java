package dev.rdmatrix.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.Shell;
import dev.rdmatrix.image.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SkippedCommandTest {
  private static final String SCRIPTS = Path.of("../dockerfiles/cell").toAbsolutePath() + "/";

  @TempDir Path folder;

  /** Its output and exit code, with the options that a step's bash has. */
  private String run(String script) throws IOException {
    Files.writeString(folder.resolve("step"), script);
    return Shell.run(
        folder,
        """
        printf '#!/bin/sh\\necho ran $1\\nexit 8\\n' >suite; chmod +x suite; : >handed; set +e
        PATH=$PWD:$PATH RDMATRIX_ENV=$PWD/handed bash -e -o pipefail -O inherit_errexit step 2>&1
        echo exit $?
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      textBlock =
          """
          suite                                       ~
          true; echo A=1 >$RDMATRIX_ENV; suite # end  ~
          suite | tee log                             ~
          cd . && suite                               ~
          if true; then suite; else suite b; fi       ~
          case a in a) suite ;; b) true ;; esac       ~
          for i in a; do suite $i; done               ~
          f() { suite; }; f                           ~
          (suite)                                     ~
          exec suite                                  ~
          trap "echo tidied" EXIT; suite              ~
          suite || true; echo $LINENO                 ~
          suite || code=$?; suite b || exit $code     ~
          set +e; suite; suite b                      ~
          suite; make install                         ~ make install
          suite\\n\\n# why\\nmake install             ~ make install
          suite | tee log; make install               ~ make install
          (suite); make install                       ~ make install
          out=$(suite); make install                  ~ make install
          f() { suite; make install; }; f             ~ make install
          f() { suite; }; f; make install             ~ make install
          suite && make install                       ~ the command after &&
          for i in a b; do suite $i; done             ~ for i in a b
          """)
  void aScriptDoesWhatItWouldUnwatchedAndNamesWhatItSkipped(String written, String skipped)
      throws IOException {
    String script = written.replace("\\n", "\n");
    String unwatched = run(script);
    String handedOn = Files.readString(folder.resolve("handed"));

    assertThat(run(SkippedCommand.watchedIn(script).replace(Layout.file(""), SCRIPTS)))
        .isEqualTo(unwatched);
    String reported = Files.readString(folder.resolve("handed"));
    assertThat(SkippedCommand.namedIn(reported)).isEqualTo(Optional.ofNullable(skipped));
    assertThat(SkippedCommand.leftOutOf(reported)).isEqualTo(handedOn);
  }
}
