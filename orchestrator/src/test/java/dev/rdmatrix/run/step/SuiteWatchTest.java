package dev.rdmatrix.run.step;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.Shell;
import dev.rdmatrix.image.CellImageLayout;
import dev.rdmatrix.matrix.Word;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SuiteWatchTest {
  private static final String SCRIPTS = Path.of("../dockerfiles/cell").toAbsolutePath() + "/";

  @TempDir Path folder;

  /** Its output and exit code, with the options that a step's bash has. */
  private String run(String script) throws IOException {
    Files.writeString(folder.resolve("step"), script);
    return Shell.run(
        folder,
        """
        printf '#!/bin/sh\\necho ran $1\\necho >>out.xml\\nexit ${CODE:-2}\\n' >suite; chmod +x suite; rm -f out.xml; : >handed; set +e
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
          suite; make install                         ~ stopped before: make install
          suite\\n\\n# why\\nmake install             ~ stopped before: make install
          suite | tee log; make install               ~ stopped before: make install
          (suite); make install                       ~ stopped before: make install
          out=$(suite); make install                  ~ stopped before: make install
          f() { suite; make install; }; f             ~ stopped before: make install
          f() { suite; }; f; make install             ~ stopped before: make install
          suite && make install                       ~ stopped before: the command after &&
          for i in a b; do suite $i; done             ~ stopped before: for i in a b
          true\\nf() { suite || return $?; }\\nf      ~
          true\\n(suite)                              ~
          true\\nsuite | tee log\\n                   ~
          suite a || true\\nsuite b                   ~
          suite || code=$?\\nfalse && :\\nexit $code  ~
          suite &\\nsleep 0.1\\ntrue\\nwait $!        ~
          set +e\\nsuite\\nexit $?                    ~
          set -ux\\nmkdir -p a\\necho $_\\nsuite      ~
          rm -f out.xml\\ntrap suite EXIT\\nfalse     ~
          suite || true\\nls none                     ~ another command: ls none
          suite || true; ls none                      ~ another command: ls none
          CODE=0 suite\\ncd /\\nls none               ~ another command: ls none
          suite || true\\nls none || exit 1           ~ another command: ls none
          suite || true\\nf() { ls none; }\\nf        ~ another command: ls none
          suite || true\\n(ls none)                   ~ another command: ( ls none )
          set +e\\nsuite\\nls none                    ~ another command: ls none
          CODE=0 suite && ls none                     ~ another command: ls none
          suite || ls none                            ~ another command: ls none
          set +e\\nsuite\\n(ls none)                  ~ another command: ( ls none )
          suite || true\\ntest -f none                ~ another command: test -f none
          suite || :\\nif ! ls none; then exit 1; fi  ~ another command: ls none
          suite || rc=$?\\nls none || rc=$?\\nexit $rc ~ another command: ls none
          ls none || rc=1\\nsuite || rc=1\\nexit $rc  ~ another command: ls none
          ls none || a=1; suite || b=1; exit $((a|b)) ~ another command: ls none
          n=0; ls none || ((++n)); suite || n=$((n+1)); exit $n ~ another command: ls none
          suite | grep none                           ~ another command: grep none
          sh -c "exit 2" &\\nsuite || true\\nwait $!  ~ another command: wait $!
          yes | suite                                 ~
          suite | cat | tee log                       ~
          suite || { echo failed; exit 1; }           ~
          if ! suite; then\\n exit 1 # why\\nfi\\n     ~
          if suite; then exit 0; else exit 1; fi      ~
          suite || rc=$?\\n[ $rc = 0 ] || exit 1      ~
          suite || rc=$?\\nls\\nexit "$rc"            ~
          exec suite 2>&1                             ~
          [[ ab =% a(b) ]]; echo ${BASH_REMATCH[1]}; suite ~
          suite || exit 1\\nmake install              ~ exited before its last command
          suite || exit 1; ls || exit 1               ~ exited before its last command
          if ! suite; then exit 1; fi; make install   ~ exited before its last command
          for i in a b; do suite || exit 1; done      ~ exited before its last command
          f() { suite || exit 1; }\\nf\\nmake install ~ exited before its last command
          set -u; suite || rc=$?\\nls $NONE\\nexit $rc ~ exited before its last command
          (cd . && suite >log)                        ~
          { cd .; suite; } 2>&1 | tee log             ~
          (suite; make install)                       ~ a subshell stopped at: suite
          { suite; make install; } | tee log          ~ a subshell stopped at: suite
          (cd . && suite && make install)             ~ a subshell stopped before: the command after &&
          """)
  void aScriptDoesWhatItWouldUnwatchedAndSaysWhyItCannotBeExcused(String written, String objection)
      throws IOException {
    String script = written.replace("\\n", "\n").replace("=%", "=~");
    String unwatched = run(script);
    String handedOn = Files.readString(folder.resolve("handed"));

    assertThat(
            run(
                SuiteWatch.around(script, List.of("*.xml"))
                    .replace(CellImageLayout.file(""), SCRIPTS)
                    .replace(CellImageLayout.SOURCE, Word.quote(folder.toString()))))
        .isEqualTo(unwatched);
    String reported = Files.readString(folder.resolve("handed"));
    assertThat(
            SuiteWatch.objectionIn(reported)
                .map(why -> why.replaceFirst("^(the script|its exit code is that of) ", "")))
        .isEqualTo(Optional.ofNullable(objection));
    assertThat(SuiteWatch.leftOutOf(reported)).isEqualTo(handedOn);
  }
}
