package dev.rdmatrix.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.config.ResultRules;
import dev.rdmatrix.results.Outcome;
import dev.rdmatrix.results.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResultCheckTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JUNIT    | <testsuite><testcase name="a"/></testsuite> | listening                          | PASSED
          JUNIT    | <testsuite><testcase name="a"/></testsuite> | <testsuite errors="1"></testsuite> | FAILED
          JUNIT    | <testsuite><testcase name="a"/></testsuite> | <testsuite><testca                 | FAILED
          JUNIT    | calling                                     | listening                          | FAILED
          FABTESTS | fi_msg: Pass;# Total Fail 0                 | listening                          | PASSED
          FABTESTS | fi_msg: Pass;# Total Fail 0                 | - name: fi_rdm                     | FAILED
          """)
  void aSideMayPrintNoResultsButNotBrokenOnes(
      ResultRules.Kind format, String client, String server, Status status) throws IOException {
    var check =
        new ResultCheck(
            new ResultRules(format, List.of(), Optional.empty(), List.of()),
            condition -> true,
            List.of(),
            Map.of());
    check.read(
        Map.of(
            "client",
            Files.writeString(folder.resolve("c"), client.replace(';', '\n')),
            "server",
            Files.writeString(folder.resolve("s"), server)));
    assertThat(check.judge(Outcome.PASSED, false).status()).isEqualTo(status);
  }
}
