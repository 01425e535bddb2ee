package dev.rdmatrix.record.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.record.TestRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The files are from libfabric 2.1.0's runfabtests.sh. The texts here add what it seldom prints.
 */
class FabtestsTest {
  private static final String TOTALS =
      "# "
          + "-".repeat(78)
          + "\n# Total Pass      1\n# Total Notrun/Excluded      1\n# Total Fail      1\n";

  private static final String QUIET =
      "# Test        Result\n"
          + "%-70s%10s\n".formatted("fi_msg -p \"tcp\":", "Pass")
          + "libfabric:1:core: an interleaved check: Fail\n"
          + "%-70s%10s\n".formatted("fi_rdm -p \"verbs;ofi_rxm\":", "Fail [/]")
          + "%-70s%10s\n".formatted("fi_dgram -p \"tcp\":", "Notrun")
          + TOTALS;

  private static final String VERBOSE =
      """
      - name:   fi_msg -p "tcp"
        timestamp: 20261225-100000+0000
        result: Pass
        time:   1
      - name:   fi_rdm -p "verbs;ofi_rxm"
        timestamp: 20261225-100001+0000
        result: Fail
        time:   2
        server_cmd: fi_rdm -s 127.0.0.1
        server_stdout: |
          fi_enable(): ret=-22
          result: Pass
      Killed by signal 15.
        client_cmd: fi_rdm 127.0.0.1
        client_stdout: |
          - name:   not a test
      - name:   fi_dgram -p "tcp"
        timestamp: 20261225-100003+0000
        result: Excluded
        time:   0
      """
          + TOTALS;

  @TempDir Path folder;

  /** A known failure excuses a sanitizer's report in its own output. */
  @Test
  void aTestDoesNotGetTheOutputOfTheOneBefore() {
    ParsedResults parsed =
        read(
            VERBOSE.replace(
                "result: Excluded\n", "result: Fail\n  server_cmd: a\n  client_cmd: b\n"));
    assertThat(parsed.tests.get(1).toString()).contains("fi_enable");
    assertThat(parsed.tests.get(2).toString()).doesNotContain("fi_enable");
  }

  private ParsedResults read(String text) {
    var parsed = new ParsedResults();
    Fabtests.read(Samples.file(folder, text), "it", parsed);
    return parsed;
  }

  @Test
  void bothStylesAreReadHoweverUntidy() {
    assertThat(
            Samples.untidy().flatMap(spoil -> Stream.of(QUIET, VERBOSE).map(spoil)).map(this::read))
        .allSatisfy(
            parsed -> {
              assertThat(Samples.verdicts(parsed))
                  .containsExactly(
                      "fi_msg -p \"tcp\" passed",
                      "fi_rdm -p \"verbs;ofi_rxm\" failed",
                      "fi_dgram -p \"tcp\" skipped");
              assertThat(parsed.flaws).isEmpty();
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"fabtests.txt", "fabtests-v.txt", "fabtests-vvv.txt"})
  void realOutputIsReadHoweverUntidyAndNeverWhenCutOff(String name) throws IOException {
    String real = Files.readString(Path.of("src/test/resources/results", name));
    assertThat(Samples.untidy().map(spoil -> read(spoil.apply(real))))
        .allSatisfy(
            parsed -> {
              assertThat(Samples.verdicts(parsed))
                  .containsExactly(
                      "fi_msg -p \"tcp\" passed",
                      "fi_msg_pingpong -P 9 -p \"tcp\" failed",
                      "fi_dgram -p \"tcp\" skipped",
                      "fi_rdm_tagged_peek -p \"tcp\" skipped");
              assertThat(parsed.flaws).isEmpty();
              assertThat(parsed.tests.get(1).client() != null).isEqualTo(name.contains("-v"));
            });
    for (int end = 0; end < real.indexOf("# Total Fail"); end += 37) {
      assertThat(read(real.substring(0, end)).flaws).as("cut at %d", end).isNotEmpty();
    }
  }

  @Test
  void aFailureHasBothSides() {
    TestRecord failed = read(VERBOSE).tests.get(1);
    assertThat(failed.server())
        .isEqualTo(
            new TestRecord.Part("fi_rdm -s 127.0.0.1", "fi_enable(): ret=-22\nresult: Pass\n"));
    assertThat(failed.client())
        .isEqualTo(new TestRecord.Part("fi_rdm 127.0.0.1", "- name:   not a test\n"));
  }

  @Test
  void whatIsCutOffOrLeftOutIsAFlaw() {
    ParsedResults cut = read(VERBOSE.substring(0, VERBOSE.indexOf("  result: Fail")));
    assertThat(Samples.verdicts(cut)).containsExactly("fi_msg -p \"tcp\" passed");
    assertThat(cut.flaws).isNotEmpty();
    assertThat(read(QUIET + QUIET.replace(TOTALS, "")).flaws)
        .containsExactly("it does not end with the totals of runfabtests.sh");
    assertThat(read(QUIET.replaceAll("fi_rdm.*\n", "")).flaws)
        .containsExactly("it counts failures that it does not list");
  }

  @Test
  void eachRunMustListAsManyFailuresAsItCounts() {
    assertThat(read(QUIET.replace("Fail      1", "Fail      2")).flaws)
        .containsExactly("it counts failures that it does not list");
    assertThat(read(QUIET + QUIET.replaceAll("fi_rdm.*\n", "")).flaws)
        .containsExactly("it counts failures that it does not list");
    assertThat(read(QUIET + QUIET).flaws).isEmpty();
  }

  @Test
  void onlyTextWithNoTestCountsAsNothingFound() {
    assertThat(read("listening\n").foundNothing).isTrue();
    assertThat(read(QUIET.replace(TOTALS, "")).foundNothing).isFalse();
    assertThat(read("- name: fi_msg\n").foundNothing).isFalse();
  }

  @Test
  void aTestWithNoResultIsAFlaw() {
    assertThat(read(VERBOSE.replace("  result: Excluded\n", "")).flaws)
        .containsExactly("it has no result for fi_dgram -p \"tcp\"");
  }

  @Test
  void aRowIsKnownByItsWidthOrItsName() {
    assertThat(Samples.verdicts(read("%-70s%10s\nfi_msg: Fail\n".formatted("ubertest:", "Fail"))))
        .containsExactly("ubertest failed", "fi_msg failed");
  }

  @Test
  void theLastTestsFailureBelongsToItsOwnRun() {
    assertThat(read("fi_msg: Fail\n" + TOTALS).flaws).isEmpty();
    assertThat(read("fi_msg: Fail\n" + TOTALS + "fi_rdm: Pass\n" + TOTALS).flaws).hasSize(1);
  }
}
