package dev.rdmatrix.run.step;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.node.Node;
import dev.rdmatrix.record.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptExitTest {
  @ParameterizedTest
  @CsvSource({
    "EXIT, 0, PASSED, 0, false",
    "EXIT, 1, FAILED, 1, true",
    "SIGNAL, 139, FAILED, 139, true",
    "TIMEOUT, 0, TIMEOUT, , false",
    "STOPPED, 0, FAILED, , false",
    "STOPPED, 1, FAILED, 1, false",
    "STOPPED, 129, FAILED, 129, true",
    "STOPPED, 159, FAILED, 159, true",
    "STOPPED, 139, FAILED, 139, true"
  })
  void onlyItsOwnExitCodeZeroPasses(
      ScriptExit.Kind kind, int code, Status status, Integer recorded, boolean byItself) {
    var exit =
        new ScriptExit(
            kind,
            code,
            Optional.empty(),
            Node.Usage.UNKNOWN,
            false,
            Optional.empty(),
            List.of(),
            "");
    assertThat(exit.judge(Duration.ofSeconds(1)).status()).isEqualTo(status);
    assertThat(exit.exitCode()).isEqualTo(Optional.ofNullable(recorded));
    assertThat(exit.failedByItself()).isEqualTo(byItself);
  }
}
