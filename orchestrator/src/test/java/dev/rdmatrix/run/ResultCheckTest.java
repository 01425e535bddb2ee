package dev.rdmatrix.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.config.ResultRules;
import dev.rdmatrix.results.LogFile;
import dev.rdmatrix.results.Outcome;
import dev.rdmatrix.results.Status;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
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
    Map<String, Path> logs =
        Map.of(
            "client",
            Files.writeString(folder.resolve("c"), client.replace(';', '\n')),
            "server",
            Files.writeString(folder.resolve("s"), server));
    assertThat(judge(format, logs).status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          JUNIT    | <testsuite><testcase name="a"/></testsuite>
          FABTESTS | fi_msg: Pass;# Total Fail 0
          PERFTEST | #bytes  #iterations;2  1000;------------
          MERCURY  | # Size  Avg time (us);1  4.20
          SUMMARY  | *** Built-in providers: verbs
          """)
  void aLogThatMayHaveLostItsMiddleNeverPasses(ResultRules.Kind format, String results)
      throws IOException {
    Path whole = Files.writeString(folder.resolve("whole"), results.replace(';', '\n') + "\n");
    assertThat(judge(format, Map.of("the output", whole))).isEqualTo(Outcome.PASSED);

    Path huge = Files.copy(whole, folder.resolve("huge"));
    try (var sparse = new RandomAccessFile(huge.toFile(), "rw")) {
      sparse.setLength(LogFile.HEAD + 1);
    }
    for (Map<String, Path> logs :
        List.of(Map.of("the log", huge), Map.of("the log", huge, "the client's", whole))) {
      Outcome outcome = judge(format, logs);
      assertThat(outcome.status()).isEqualTo(Status.FAILED);
      assertThat(outcome.reason()).endsWith("not whole: the log is larger than 1 GiB");
      assertThat(outcome.hint()).contains("print less");
    }
  }

  @Test
  void resultsThatAreTooManyTogetherNeverPass() throws IOException {
    String columns = "  a".repeat(99);
    Path table =
        Files.writeString(
            folder.resolve("table"),
            "#bytes" + columns + "\n" + ("1 ".repeat(100) + "\n").repeat(2600) + "-".repeat(20));
    assertThat(judge(ResultRules.Kind.PERFTEST, Map.of("a", table))).isEqualTo(Outcome.PASSED);
    assertThat(judge(ResultRules.Kind.PERFTEST, Map.of("a", table, "b", table)).reason())
        .endsWith("not whole: they hold more than 500000 tests or numbers");
  }

  @Test
  void aLongSuiteNameCountsForEachOfItsTests() throws IOException {
    Path xml =
        Files.writeString(
            folder.resolve("xml"),
            "<testsuite name='%s'>%s</testsuite>"
                .formatted("s".repeat(100_000), "<testcase name='a'/>".repeat(400)));
    assertThat(judge(ResultRules.Kind.JUNIT, Map.of("a", xml)).reason())
        .contains("not whole", "characters of names and messages");
  }

  private static Outcome judge(ResultRules.Kind format, Map<String, Path> files) {
    var check =
        new ResultCheck(
            new ResultRules(format, List.of(), Optional.empty(), List.of()),
            condition -> true,
            List.of(),
            Map.of());
    check.read(files);
    return check.judge(Outcome.PASSED, false, Optional.empty());
  }
}
