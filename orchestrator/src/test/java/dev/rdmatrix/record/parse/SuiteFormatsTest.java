package dev.rdmatrix.record.parse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.config.ResultRules;
import dev.rdmatrix.record.Benchmark;
import dev.rdmatrix.record.TestRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The files are what Python 3.11, automake 1.16, Perl 5.36's prove, bats 1.8, IMB 2021.10 and OSU
 * 7.5 printed for small suites of ours.
 */
class SuiteFormatsTest {
  @TempDir Path folder;

  private static String sample(String name) throws IOException {
    return Files.readString(Path.of("src/test/resources/results", name + ".txt"));
  }

  private ParsedResults read(String format, String text) {
    var parsed = new ParsedResults();
    Path file = Samples.file(folder, text);
    switch (format.replace("-v", "")) {
      case "unittest" -> Unittest.read(file, "it", parsed);
      case "automake" -> Automake.read(file, "it", parsed);
      case "imb" -> BenchmarkTables.read(TableLayout.IMB, file, "it", parsed);
      case "osu" -> BenchmarkTables.read(TableLayout.OSU, file, "it", parsed);
      default -> Tap.read(file, "it", parsed);
    }
    return parsed;
  }

  private static String counts(ParsedResults parsed) {
    return Stream.of(TestRecord.Result.PASSED, TestRecord.Result.FAILED, TestRecord.Result.SKIPPED)
        .map(
            result ->
                String.valueOf(
                    parsed.tests.stream().filter(test -> test.status() == result).count()))
        .collect(joining(" "));
  }

  @ParameterizedTest
  @CsvSource({"unittest-v, 3 5 3", "automake, 1 3 2", "prove, 2 1 3", "bats, 1 1 1"})
  void theCountsAreTheToolsOwnHoweverUntidyItsOutput(String name, String passedFailedSkipped)
      throws IOException {
    String text = sample(name);

    assertThat(Samples.untidy().map(spoil -> read(name, spoil.apply(text))))
        .allSatisfy(
            parsed -> {
              assertThat(counts(parsed)).isEqualTo(passedFailedSkipped);
              assertThat(parsed.flaws).isEmpty();
            });
  }

  @Test
  void testsHaveTheirNamesAndAFailedOneItsOutput() throws IOException {
    ParsedResults python = read("unittest", sample("unittest-v"));
    assertThat(Samples.verdicts(python))
        .contains(
            "t.A.test_doc passed",
            "t.A.test_noisy passed",
            "t.A.test_sub (i=2) failed",
            "t.A.test_skip skipped",
            "t.A.test_xp failed");
    assertThat(python.tests.get(0).output()).contains("ZeroDivisionError");
    assertThat(Samples.verdicts(read("unittest", sample("unittest"))))
        .contains("t.A.test_fail failed", "(passed test 1) passed", "(skipped test 3) skipped");
    assertThat(Samples.verdicts(read("tap", sample("prove"))))
        .contains("t/a.t.b failed", "t/long.t skipped", "t/z.t.s passed");
    assertThat(read("tap", sample("bats")).tests.get(1).output()).contains("# why");
  }

  @ParameterizedTest
  @CsvSource({
    "unittest-v, Ran 9",
    "automake, Testsuite summary",
    "bats, ok 3",
    "prove, 1..1",
    "imb, # All processes",
    "osu, # Avg Latency"
  })
  void outputThatIsCutOffIsNotWhole(String name, String lost) throws IOException {
    String text = sample(name);

    assertThat(read(name, text.substring(0, text.lastIndexOf(lost))).flaws).isNotEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1..3;ok 1;ok 2 | planned 3 tests, and ran 2",
            "1..1;ok 1;ok 2 | planned 1 tests, and ran 2", "ok 1 | has no plan",
            "1..2;ok 1;ok 1 | has no test 2",
        "1..1;ok 1;Bail out! no device | bailed out",
            "1..2;ok 1;1..1;ok 1 | planned 2 tests, and ran 1",
            "t/a.t .. ;No subtests run | t/a.t has no plan", "hello | has no TAP"
      })
  void aPlanThatIsNotMetOrABailOutIsAFlaw(String lines, String flaw) {
    assertThat(read("tap", lines.replace(';', '\n')).flaws).anyMatch(said -> said.contains(flaw));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tap      | t/a.t .. ;1..1;not ok 1;t/b.t .. ;1..1;ok 1;Dubious, test returned 3 (wstat 768, 0x300) | t/b.t failed with no failed test
          tap      | t/a.t .. ;1..1;not ok 1;Failed 1/1 subtests;  Non-zero wait status: 139                 | a signal ended
          automake | FAIL: known;checking...FAIL: other;======;2 of 3 tests failed                           | counts tests that it does not list
          """)
  void aFailureThatOnlyTheHarnessTellsOfIsAFlaw(String format, String lines, String flaw) {
    assertThat(read(format, lines.replace(';', '\n')).flaws)
        .singleElement()
        .asString()
        .contains(flaw);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tap      | t/a.t .. ;1..1;not ok 1;Dubious, test returned 1 (wstat 256, 0x100)
          automake | FAIL: known;checking...PASS: other;======;1 of 2 tests failed
          """)
  void aFailureThatIsListedIsNoFlaw(String format, String lines) {
    ParsedResults parsed = read(format, lines.replace(';', '\n'));
    assertThat(counts(parsed) + parsed.flaws).isEqualTo("0 1 0[]");
  }

  /** RULE and BAR are unittest's lines of 70 - and of 70 =. */
  private ParsedResults readLines(String format, String lines) {
    return read(
        format,
        lines.replace("RULE", "-".repeat(70)).replace("BAR", "=".repeat(70)).replace(';', '\n'));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tap      | 1..2;ok;TAP version 14;ok                                     | planned 2 tests, and ran 1
          tap      | ok;TAP version 14;ok;1..2                                     | has no plan
          tap      | 1..1;TAP version 14;ok                                        | planned 1 tests, and ran 0
          tap      | ok;1..0;1..1                                                  | planned 0 tests, and ran 1
          tap      | 1..0;ok                                                       | planned 0 tests, and ran 1
          tap      | 1..0;TAP version 14;ok                                        | has no plan
          automake | PASS: a;# TOTAL: 2;# ERROR: 0                                 | counts tests that it does not list
          automake | PASS: a;# TOTAL: 1;# FAIL:  1;# ERROR: 0                      | counts tests that it does not list
          unittest | .;RULE;Ran 1 test in 0.1s;FAILED                              | says FAILED
          unittest | .;RULE;Ran 1 test in 0.1s;OK;test_b (t.A) ...                 | does not end with the summary
          unittest | test_a (t.A) ... ok                                           | does not end with the summary
          unittest | F;BAR;FAIL: test_a (t.A);RULE;Traceback                       | does not end with the summary
          """)
  void resultsThatDisagreeWithThemselvesAreFoundAndFlawed(
      String format, String lines, String flaw) {
    ParsedResults parsed = readLines(format, lines);
    assertThat(parsed.flaws).anyMatch(said -> said.contains(flaw));
    assertThat(parsed.foundNothing).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ss;RULE;Ran 2 tests in 0.1s;OK (skipped=2)                                                | 0 0 2
          .s;RULE;Ran 2 tests in 0.1s;OK (skipped=1)                                                | 1 0 1
          s..;RULE;Ran 2 tests in 0.1s;OK (skipped=1)                                               | 2 0 1
          ......;s;RULE;Ran 2 tests in 0.1s;OK (skipped=1)                                          | 2 0 1
          .u;RULE;Ran 2 tests in 0.1s;FAILED (unexpected successes=1)                               | 1 1 0
          .F;BAR;FAIL: test_a (t.A);RULE;Ran 2 tests in 0.1s;FAILED (failures=1)                    | 1 1 0
          .E;BAR;ERROR: setUpClass (t.B);RULE;Ran 1 test in 0.1s;FAILED (errors=1)                  | 1 1 0
          RULE;Ran 0 tests in 0.0s;NO TESTS RAN                                                     | 0 0 0
          test_a (t.A);Its first line. ... skipped 'no';RULE;Ran 1 test in 0.1s;OK (skipped=1)      | 0 0 1
          test_a (t.A) ... ;...;skipped 'no';s;RULE;Ran 2 tests in 0.1s;OK (skipped=2)              | 0 0 2
          test_a (t.A) ... ;noise;skipped 'no';RULE;Ran 1 test in 0.1s;OK (skipped=1)               | 0 0 1
          test_a (t.A) ... ok;skipped 'no';RULE;Ran 1 test in 0.1s;OK (skipped=1)                   | 1 0 1
          setUpClass (t.A) ... skipped 'no';RULE;Ran 0 tests in 0.1s;OK (skipped=1)                 | 0 0 1
          test_a (t.A) ... skipped 'no';skipped 'no';RULE;Ran 1 test in 0.1s;OK (skipped=2)         | 0 0 2
          """)
  void unittestCountsNoPassThatDidNotHappen(String lines, String passedFailedSkipped) {
    ParsedResults parsed = readLines("unittest", lines);
    assertThat(counts(parsed) + parsed.flaws).isEqualTo(passedFailedSkipped + "[]");
  }

  @ParameterizedTest
  @CsvSource({"# Benchmarking Other", "# All processes entering MPI_Finalize"})
  void rowsAfterATablesEndAreNotItsRows(String end) throws IOException {
    String text = sample("imb").replaceFirst("(?m)^ *#bytes.*\n", "$0" + end + "\n");
    assertThat(read("imb", text).flaws).anyMatch(said -> said.contains("has no rows"));
  }

  @Test
  void severalStreamsOfTapMayFollowEachOther() {
    ParsedResults parsed =
        read(
            "tap",
            "1..1\nok 1\nok 1\nok 2\n1..2\nTAP version 14\nok\nnot ok # SKIP is no excuse\n1..2\n");

    assertThat(counts(parsed) + parsed.flaws).isEqualTo("4 1 0[]");
  }

  @Test
  void eachTableOfAnMpiBenchmarkHasItsTitleAndItsRows() throws IOException {
    assertThat(
            Stream.of(read("imb", sample("imb")), read("osu", sample("osu")))
                .flatMap(
                    parsed ->
                        Stream.concat(
                            parsed.flaws.stream(),
                            parsed.benchmarks.stream()
                                .map(
                                    table ->
                                        table.source()
                                            + " "
                                            + table.columns().stream()
                                                .map(Benchmark.Column::name)
                                                .toList()
                                            + " "
                                            + table.rows().size()
                                            + " "
                                            + table.suspect()))))
        .containsExactly(
            "it: PingPong, processes = 2 [bytes, repetitions, t, Mbytes/sec] 4 null",
            "it: Sendrecv, processes = 2 [bytes, repetitions, t_min, t_max, t_avg, Mbytes/sec] 4 null",
            "it: Barrier, processes = 2 [repetitions, t_min, t_max, t_avg] 1 null",
            "it: OSU MPI Bandwidth Test [Size, Bandwidth] 3 null",
            "it: OSU MPI Allreduce Latency Test [Size, Avg Latency, Min Latency, Max Latency, Iterations] 2 null",
            "it: OSU MPI Barrier Latency Test [Avg Latency] 1 null");
    assertThat(read("osu", sample("osu").replaceFirst("Pass", "Fail")).flaws)
        .singleElement()
        .asString()
        .contains("failed its validation");
  }

  @Test
  void ofAUsersPatternsTheWorstThatMatchesCounts() {
    var parsed = new ParsedResults();
    var patterns =
        new ResultRules.LinePatterns(
            Pattern.compile("^(\\w+): "),
            Optional.of(Pattern.compile("^(\\w+): BAD")),
            Optional.of(Pattern.compile("^(\\w+): off")));

    TestLines.read(patterns, Samples.file(folder, "a: fine\r\nb: BAD\nnoise\nc: off"), parsed);

    assertThat(Samples.verdicts(parsed)).containsExactly("a passed", "b failed", "c skipped");
  }
}
