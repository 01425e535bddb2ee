package dev.rdmatrix.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rdmatrix.problem.Warning;
import dev.rdmatrix.record.CellRecord;
import dev.rdmatrix.record.Dependency;
import dev.rdmatrix.record.Outcome;
import dev.rdmatrix.record.RunFolder;
import dev.rdmatrix.record.RunRecord;
import dev.rdmatrix.record.Status;
import dev.rdmatrix.record.StepRecord;
import dev.rdmatrix.record.StepRecordBuilder;
import dev.rdmatrix.record.StoredRun;
import dev.rdmatrix.record.TestList;
import dev.rdmatrix.record.TestRecord;
import dev.rdmatrix.record.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeTest {
  private final List<Warning> warnings = new ArrayList<>();
  private int made;

  private static Outcome outcome(String word) {
    return word.equals("unneeded")
        ? Outcome.NO_FAILURE_TO_FOLLOW
        : Outcome.of(Status.valueOf(word.toUpperCase(Locale.ROOT)), "why");
  }

  /**
   * Each word is a step's status, with that of its one test after a colon. A cell that has no steps
   * is its status in brackets, and a ! puts it under allow_failure.
   */
  private CellRecord cell(String id, String text) {
    var cell = CellRecord.of(id, Map.of(), Outcome.PASSED).with();
    cell.steps(new ArrayList<>());
    cell.started("2026-01-01T00:00:%02dZ".formatted(++made));
    cell.allowed(text.contains("!"));
    String words = text.replaceAll("[!()]", "").strip();
    if (text.contains("(")) {
      return cell.build().withOutcome(outcome(words));
    }
    for (String word : words.split(" ", -1)) {
      String[] parts = word.toUpperCase(Locale.ROOT).split(":", -1);
      var step = StepRecordBuilder.builder().name("s" + cell.steps().size());
      step.tests(
          parts.length == 1
              ? null
              : TestList.of(
                  List.of(test("t", parts[1]), test("good", "PASSED"), test("off", "SKIPPED"))));
      cell.steps().add(step.build().withOutcome(outcome(parts[0].toLowerCase(Locale.ROOT))));
    }
    return cell.build().withOutcome(Outcome.worstOf(cell.steps()));
  }

  private static TestRecord test(String name, String result) {
    return new TestRecord(
        name, null, TestRecord.Result.valueOf(result), null, null, null, null, null);
  }

  private RunRecord run(RunRecord.Shard shard, CellRecord... cells) {
    return new RunRecord(
        1,
        "run" + (99 - made),
        "p",
        "sum",
        true,
        null,
        null,
        null,
        null,
        shard,
        null,
        List.of(cells));
  }

  private RunRecord merge(RunRecord... runs) {
    return new Merge(
            Stream.of(runs)
                .map(run -> new StoredRun(new RunFolder(Path.of(run.run())), run))
                .toList(),
            Optional.empty())
        .record("merged" + ++made, warnings::add);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      passed failed; passed passed                 | 1 | 0
      passed failed; passed flaky                  | 1 | 0
      passed passed; passed failed                 | 1 | 1
      passed failed; passed failed                 | 1 | 1
      passed failed; passed skipped                | 0 | 1
      passed timeout; passed skipped               | 0 | 1
      failed; skipped                              | 0 | 1
      failed; error                                | 0 | 1
      failed; (cancelled)                          | 0 | 1
      failed; (not_run)                            | 0 | 1
      failed; skipped; passed                      | 2 | 0
      failed; passed; skipped                      | 2 | 0
      failed; failed; skipped                      | 1 | 1
      passed failed; failed skipped; passed skipped | 0 | 1
      failed skipped; passed failed; skipped passed | 2 | 0
      failed failed; passed skipped                | 0 | 1
      failed failed; passed unneeded               | 1 | 0
      failed cancelled; passed skipped             | 1 | 0
      failed:failed; passed:skipped                | 0 | 1
      failed:failed; passed:passed                 | 1 | 0
      failed:failed; failed:skipped; passed:skipped | 0 | 1
      (failed); skipped                            | 0 | 1
      (failed); (error)                            | 0 | 1
      (failed); passed                             | 1 | 0
      passed error; passed skipped                 | 0 | 3
      error; passed                                | 1 | 0
      error; failed                                | 1 | 1
      error skipped; skipped failed; skipped error | 1 | 1
      (error); skipped                             | 1 | 0
      cancelled; skipped                           | 1 | 0
      passed; error                                | 1 | 3
      passed; cancelled                            | 1 | 3
      failed!; skipped!                            | 0 | 0
      failed!; error!                              | 1 | 3
      error!; failed!                              | 1 | 0
      passed error!; failed skipped!               | 0 | 3
      """)
  void onlyALaterPassReplacesAFailure(String history, int counting, int code) {
    RunRecord[] runs =
        Stream.of(history.split(";", -1))
            .map(text -> run(null, cell("c", text)))
            .toArray(RunRecord[]::new);
    CellRecord expected = runs[counting].cells().get(0);
    RunRecord other = run(null, cell("other", "passed"));
    RunRecord atOnce = merge(runs);
    assertThat(warnings)
        .hasSize(counting == runs.length - 1 || history.contains("not_run") ? 0 : 1);
    RunRecord oneByOne = Stream.of(runs).reduce(this::merge).orElseThrow();
    for (RunRecord merged : List.of(atOnce, oneByOne)) {
      CellRecord cell = merged.cells().get(0);
      assertThat(cell.started()).isEqualTo(expected.started());
      assertThat(Stream.ofNullable(cell.earlier()).flatMap(List::stream))
          .hasSize(history.contains("not_run") ? 0 : runs.length - 1)
          .noneMatch(old -> old.started().equals(cell.started()));
      assertThat(Verdict.of(merge(merged, other)).exitCode()).isEqualTo(code);
    }
  }

  @Test
  void theCellsOfAMissingShardAreNotRun() {
    var shard =
        new RunRecord.Shard(
            1,
            2,
            true,
            Stream.of("a", "b").map(id -> new RunRecord.Planned(id, Map.of())).toList());
    RunRecord first = run(shard, cell("a", "passed"));
    assertThat(Verdict.of(merge(first))).isEqualTo(Verdict.UNDECIDED);
    assertThat(merge(first).complete()).isFalse();
    RunRecord both = merge(first, run(shard, cell("b", "passed")));
    assertThat(Verdict.of(both)).isEqualTo(Verdict.GREEN);
    assertThat(both.complete()).isTrue();
    assertThat(merge(first, run(shard, cell("b", "cancelled"))).complete()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"true, FAILED", "false, GREEN"})
  void coverIsJudgedWhenTheShardsAreOfAWholeMatrix(boolean whole, Verdict verdict) {
    RunRecord shard =
        run(new RunRecord.Shard(1, 1, whole, List.of()), cell("a", "passed"))
            .withCover(List.of("flush"), false);
    assertThat(Verdict.of(merge(shard))).isEqualTo(verdict);
  }

  @Test
  void cellsThatChooseTheirSourceMustAgreeOnEach() {
    RunRecord first = run(null, from("a", "main", "1"), from("b", "v2", "2"));
    assertThat(merge(first, run(null, from("b", "v2", "2"))).cells()).hasSize(2);
    assertThatThrownBy(() -> merge(first, run(null, from("b", "v2", "3"))))
        .hasMessageContaining("runs of different sources");
  }

  private CellRecord from(String id, String place, String digest) {
    return cell(id, "passed")
        .with(copy -> copy.source(new RunRecord.Source(digest, null, null, null, place)));
  }

  @Test
  void cellsMustAgreeOnTheCommitOfEachRef() {
    RunRecord first = run(null, at("a", "main", "1"), at("b", "v2", "2"));
    assertThat(merge(first, run(null, at("b", "v2", "2"))).cells()).hasSize(2);
    assertThatThrownBy(() -> merge(first, run(null, at("b", "v2", "3"))))
        .hasMessageContaining("runs of different commits of v2 in ucx");

    Function<String, RunRecord> rdmaCoreAt =
        commit ->
            run(
                null,
                cell("a", "passed")
                    .with(
                        copy ->
                            copy.rdmaCore(
                                new CellRecord.RdmaCore(
                                    "60", "source", "upstream", "master", commit))));
    assertThatThrownBy(() -> merge(rdmaCoreAt.apply("1"), rdmaCoreAt.apply("2")))
        .hasMessageContaining("runs of different commits of master");
  }

  private CellRecord at(String id, String ref, String commit) {
    return cell(id, "passed").withDependencies(List.of(new Dependency("ucx", ref, commit, null)));
  }

  @Test
  void aStepThatPassesInAPartialRunMendsNothing() {
    RunRecord merged =
        merge(
            run(null, cell("a", "failed passed")),
            run(null, cell("a", "passed failed").withPartial(true)),
            run(null, cell("a", "skipped passed")));
    assertThat(Verdict.of(merged)).isEqualTo(Verdict.FAILED);
  }

  @Test
  void aPassWithOtherSettingsMendsNoFailure() {
    RunRecord failed = run(null, cell("a", "failed"));
    RunRecord other = run(null, cell("a", "passed")).withEnv(Map.of("A", "1"));
    assertThatThrownBy(() -> merge(failed, other)).hasMessageContaining("a failed in one run");

    assertThat(Verdict.of(merge(failed, other, run(null, cell("a", "passed")))))
        .isEqualTo(Verdict.GREEN);
    assertThat(warnings).singleElement().asString().contains("the runs differ in --env");
  }

  @Test
  void anAllowedFailureOfAPartDoesNotStandForTheCell() {
    RunRecord merged = merge(run(null, cell("a", "!failed").withPartial(true)));
    assertThat(merged.cells().get(0).status()).isEqualTo(Status.NOT_RUN);
  }

  @Test
  void aTestThatPassedIsMendedThoughANamesakeIsSkipped() {
    CellRecord again = cell("c", "passed");
    CellRecord failed = cell("c", "failed:failed").with(copy -> copy.started(null));
    List<TestRecord> tests = List.of(test("t", "SKIPPED"), test("t", "PASSED"));
    RunRecord merged =
        merge(
            run(null, again.withSteps(List.of(again.steps().get(0).withTests(TestList.of(tests))))),
            run(null, failed));
    assertThat(Verdict.of(merged)).isEqualTo(Verdict.GREEN);
  }

  @Test
  void ofRunsThatStartedAtOnceTheOneWithTheLaterIdCounts() {
    RunRecord later = run(null, cell("c", "failed").with(copy -> copy.started(null)));
    RunRecord earlier = run(null, cell("c", "passed").with(copy -> copy.started(null)));
    RunRecord merged = merge(later, earlier, earlier);
    assertThat(Verdict.of(merged)).isEqualTo(Verdict.FAILED);
    assertThat(merged.cells().get(0).earlier()).hasSize(1);
  }

  /** Or it could be merged again with a run of other code. */
  @Test
  void aMergeSaysWhatWasRunAndWhatStoppedIt() {
    var source = new RunRecord.Source("tree", null, null);
    RunRecord merged = merge(run(null, cell("c", "cancelled")).withSource(source).ended("Ctrl-C"));
    assertThat(merged.source()).isEqualTo(source);
    assertThat(merged.matrix()).isEqualTo("sum");
    assertThat(merged.reason()).isEqualTo("Ctrl-C");
  }

  @Test
  void aFailedPairIsNotMendedByARunThatSkipsIt() {
    Function<String, RunRecord> withPairs =
        statuses -> {
          CellRecord pairs = cell("c", statuses);
          return run(
              null,
              pairs.withSteps(
                  List.of(StepRecord.unstarted("wire", pairs.outcome()).withPairs(pairs.steps()))));
        };
    RunRecord failed = withPairs.apply("passed failed");
    assertThat(Verdict.of(merge(failed, withPairs.apply("passed skipped"))))
        .isEqualTo(Verdict.FAILED);
    assertThat(Verdict.of(merge(failed, withPairs.apply("passed passed"))))
        .isEqualTo(Verdict.GREEN);
  }

  @Test
  void aPartialRunNeverStandsForItsCellThoughItsFailureCounts() {
    CellRecord failed = cell("a", "failed");
    CellRecord partial = cell("a", "passed").withPartial(true);

    assertThat(Verdict.of(merge(run(null, failed), run(null, partial)))).isEqualTo(Verdict.FAILED);
    assertThat(merge(merge(run(null, partial))).cells().get(0).status()).isEqualTo(Status.NOT_RUN);
    assertThat(Verdict.of(merge(run(null, partial), run(null, cell("a", "passed")))))
        .isEqualTo(Verdict.GREEN);
    assertThat(
            Verdict.of(
                merge(
                    run(null, cell("a", "passed")),
                    run(null, cell("a", "failed").withPartial(true)))))
        .isEqualTo(Verdict.FAILED);
  }
}
