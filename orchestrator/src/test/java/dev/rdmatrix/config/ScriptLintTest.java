package dev.rdmatrix.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptLintTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "a && b\nc",
        "a && b; c",
        "! grep x log\nc",
        "for i in 1 2; do ! a | b; done",
        "a &&\n  b\nc",
        "a \\\n  && b\nc",
        "x || a && b\nc",
        "for i in 1 2; do a && b; done",
        "if x; then\na && b\nfi\nc",
        "echo 'it' \"s\" # don't\na && b\nc"
      })
  void warns(String script) {
    assertThat(ScriptLint.unnoticedFailures(script)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a && b",
        "c\na && b\n\n# done\n",
        "a && b || exit\nc",
        "c\n! a",
        "! a || exit\nc",
        "if ! a; then b; fi\nc",
        "find . ! -name a\nc",
        "if a && b; then c; fi\nd",
        "while a && b; do c; done\nd",
        "echo 'a && b'\nc",
        "echo \"a \\\" && b\"\nc",
        "[[ -f a && -f b ]]\nc",
        "[ -f a ] && b\nc",
        "(cd a && b)\nc",
        "x=$(cd a && pwd)\nc",
        "cat > x.c <<'EOF'\nreturn a && b;\nEOF\nc",
        "# a && b\nc",
        "if x; then\na && b\nfi"
      })
  void staysQuiet(String script) {
    assertThat(ScriptLint.unnoticedFailures(script)).isEmpty();
  }

  @Test
  void aLongScriptIsNoTrouble() {
    assertThat(
            ScriptLint.unnoticedFailures(
                "cat <<EOF\n" + "a && b\n".repeat(9000) + "EOF\n" + "a | ".repeat(9000) + "b"))
        .isEmpty();
  }
}
