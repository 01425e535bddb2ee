package dev.rdmatrix.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.config.MatrixFile;
import dev.rdmatrix.config.MatrixFileReader;
import dev.rdmatrix.problem.Cancelled;
import dev.rdmatrix.problem.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the records say of a verdict, and that changing one of them keeps it. */
class RecordsTest {
  private static final Outcome FAILED = Outcome.of(Status.FAILED, "why");

  private static RunRecord planned() {
    MatrixFile file =
        new MatrixFileReader(warning -> {})
            .read(Path.of("src/test/resources/stored/v1/matrix.json"));
    return RunRecord.planned(
        "run", file, Map.of("A", "1"), Map.of("B", true), null, file.cells().subList(0, 2));
  }

  @Test
  void aRunIsGreenOnlyOnceEveryCellHasPassed() {
    RunRecord run = planned();
    assertThat(run.env()).containsOnlyKeys("A");
    assertThat(run.forced()).containsOnlyKeys("B");
    CellRecord second = run.cells().get(1);
    run = run.withCell(run.cells().get(0).withOutcome(Outcome.PASSED));
    assertThat(Verdict.of(run)).isEqualTo(Verdict.UNDECIDED);
    assertThat(Verdict.of(run.withCell(second.withOutcome(Outcome.PASSED))))
        .isEqualTo(Verdict.GREEN);
    assertThat(Verdict.of(run.withCell(second.withOutcome(FAILED)))).isEqualTo(Verdict.FAILED);
    assertThat(Verdict.of(run.withOnly(second.withOutcome(FAILED)))).isEqualTo(Verdict.FAILED);
    assertThat(run.ended("Ctrl-C").complete()).isFalse();
    assertThat(run.ended(null).complete()).isTrue();
  }

  @Test
  void aCellsOwnSourceGoesBeforeItsRuns() {
    var source = new RunRecord.Source("sum", null, null);
    RunRecord run = planned().withSource(source);
    CellRecord cell = run.cells().get(0);
    assertThat(run.sourceOf(cell)).contains(source);
    assertThat(run.sourceOf(cell.with(copy -> copy.source(source.from("v2")))))
        .contains(new RunRecord.Source("sum", null, null, null, "v2"));
  }

  @ParameterizedTest
  @CsvSource({
    "c, image, true, true",
    "d, image, true, false",
    "c, other, true, false",
    "c, , true, false",
    "c, image, false, false"
  })
  void aSummaryIsTakenOnlyFromTheSameCellImageAndOptions(
      String id, String image, boolean option, boolean taken) {
    CellRecord old = configured(id, image, option).with(copy -> copy.summary(Map.of("UCX", "yes")));
    CellRecord cell = configured("c", "image", true).withSummaryFrom(planned().withOnly(old));
    assertThat(cell.summary()).isEqualTo(taken ? old.summary() : null);
    assertThat(cell.outcome()).isEqualTo(FAILED);
  }

  private static CellRecord configured(String id, String image, boolean option) {
    var cell = CellRecord.of(id, Map.of(), Outcome.PASSED).with();
    cell.image(image == null ? null : new CellRecord.Image(image, "name", false));
    cell.options(Map.of("PERF", option));
    return cell.build().withOutcome(FAILED);
  }

  @Test
  void theCulpritIsTheFirstStepThatDidNotPass() {
    StepRecord failed = StepRecord.unstarted("test", FAILED).with(copy -> copy.exitCode(2));
    assertThat(failed.exitCode()).isEqualTo(2);
    List<StepRecord> steps = List.of(StepRecord.unstarted("build", Outcome.PASSED), failed);
    assertThat(configured("c", null, true).withSteps(steps).culprit()).contains(failed);
  }

  @ParameterizedTest
  @CsvSource({"PASSED, 0, true", "PASSED, 1, false", "PASSED, , false", "FAILED, 0, false"})
  void aPassWithNoPacketLeftItsDeviceUnused(Status status, Long packets, boolean unused) {
    var step = StepRecordBuilder.builder().name("ping");
    step.packets(packets);
    assertThat(step.build().withOutcome(Outcome.of(status, "why")).leftDeviceUnused())
        .isEqualTo(unused);
  }

  @ParameterizedTest
  @CsvSource({
    "now, TIMEOUT, , , true", "now, FAILED, 137, , true", "now, FAILED, 1, true, true",
    "now, FAILED, 1, , false", "now, PASSED, 0, , false", ", ERROR, , , false"
  })
  void aStepThatWasKilledWasCutShort(
      String started, Status status, Integer exitCode, Boolean outOfMemory, boolean cutShort) {
    var step = StepRecordBuilder.builder().name("build");
    step.started(started);
    step.exitCode(exitCode);
    step.outOfMemory(outOfMemory);
    assertThat(step.build().withOutcome(Outcome.of(status, "why")).wasCutShort())
        .isEqualTo(cutShort);
  }

  @Test
  void noExceptionIsAFailureThatCouldBeAllowed() {
    assertThat(Outcome.of(new Cancelled())).isEqualTo(Outcome.CANCELLED);
    assertThat(Outcome.of(Problem.machinery("no engine").withHint("start one")))
        .isEqualTo(new Outcome(Status.ERROR, "no engine", "start one"));
    Outcome bug = Outcome.of(new IllegalStateException("odd"));
    assertThat(bug.status()).isEqualTo(Status.ERROR);
    assertThat(bug.reason()).contains("odd at dev.rdmatrix.record.RecordsTest");
  }

  /** A report's reservations rest on this count. */
  @Test
  void aCellCountsTheTestsOfAllItsSteps() {
    var known = new TestRecord("t", null, TestRecord.Result.KNOWN, null, null, null, null, null);
    StepRecord step =
        StepRecord.unstarted("unit", Outcome.PASSED).withTests(TestList.of(List.of(known)));
    CellRecord cell = configured("c", null, true).withSteps(List.of(step, step));
    assertThat(cell.countTests(TestRecord.Result.KNOWN)).isEqualTo(2);
    assertThat(cell.countTests(TestRecord.Result.SKIPPED)).isZero();
  }

  @Test
  void aSourcesOriginAndAKernelsReportsAreProseThatRedactionReaches() {
    StepRecord step =
        StepRecordBuilder.builder(StepRecord.unstarted("unit", FAILED))
            .kernelReports(List.of("WARNING on lab7"))
            .build();
    RunRecord run =
        planned()
            .withSource(new RunRecord.Source("sum", null, null).from("ssh://lab7/project"))
            .withOnly(configured("c", null, true).withSteps(List.of(step)));

    RunRecord redacted =
        RecordTexts.withProse(run, RunRecord.class, text -> text.replace("lab7", "[host]"));

    assertThat(redacted.source().from()).isEqualTo("ssh://[host]/project");
    assertThat(redacted.cells().get(0).steps().get(0).kernelReports())
        .containsExactly("WARNING on [host]");
  }
}
