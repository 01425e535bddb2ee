package dev.rdmatrix.record;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.matrix.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerdictTest {
  private static Status status(String word) {
    return Status.valueOf(word.replace("!", "").toUpperCase(Locale.ROOT));
  }

  /** A ! marks a cell under allow_failure. */
  @ParameterizedTest
  @CsvSource({
    "passed, 0", "passed skipped flaky, 0", "failed! timeout!, 0", "passed failed, 1", "timeout, 1",
        "error failed not_run, 1",
    "passed error, 3", "passed error!, 3", "passed cancelled, 3", "passed not_run, 3",
        "skipped skipped, 3", "failed! error, 3"
  })
  void exitCodes(String statuses, int code) {
    List<CellRecord> cells = new ArrayList<>();
    for (String word : statuses.split(" ", -1)) {
      var cell =
          CellRecord.notRun(new Cell("c" + cells.size(), Map.of(), Map.of(), List.of())).with();
      cell.allowed(word.endsWith("!"));
      cells.add(cell.build().withOutcome(Outcome.of(status(word), "why")));
    }
    var run =
        new RunRecord(1, "run", "name", "sum", true, null, null, null, null, null, null, cells);
    assertThat(Verdict.of(run).exitCode()).isEqualTo(code);
    assertThat(Verdict.isAllSkipped(run)).isEqualTo(statuses.equals("skipped skipped"));
  }

  @ParameterizedTest
  @CsvSource({
    "passed skipped, passed,", "skipped skipped, skipped, no step ran; s0: why",
        "passed flaky, flaky, s1: why",
    "passed error skipped, error, s1: why", "timeout failed, failed, s0: why",
        "cancelled error, error, s0: why"
  })
  void aCellTakesItsWorstStatusAndItsFirstReason(String statuses, String worst, String reason) {
    List<StepRecord> steps = new ArrayList<>();
    Stream.of(statuses.split(" ", -1))
        .forEach(
            word ->
                steps.add(
                    StepRecord.unstarted("s" + steps.size(), Outcome.of(status(word), "why"))));
    assertThat(Outcome.worstOf(steps)).isEqualTo(new Outcome(status(worst), reason, null));
  }

  @ParameterizedTest
  @CsvSource({
    "passed, true, 0",
    "failed!, true, 1",
    "failed!, false, 0",
    "error, true, 3",
    "not_run, true, 3"
  })
  void coverNeedsAPassingCellOnEachSideAndIsJudgedOnlyOnAWholeRun(
      String oldCell, boolean whole, int code) {
    List<CellRecord> cells = new ArrayList<>();
    for (String word : List.of("passed", oldCell)) {
      var cell =
          CellRecord.notRun(new Cell("c" + cells.size(), Map.of(), Map.of(), List.of())).with();
      cell.allowed(word.endsWith("!"));
      cell.features(Map.of("flush", cells.isEmpty()));
      cells.add(cell.build().withOutcome(Outcome.of(status(word), "why")));
    }
    assertThat(
            Verdict.of(
                    new RunRecord(
                            1, "run", "name", "sum", true, null, null, null, null, null, null,
                            cells)
                        .withCover(List.of("flush"), whole))
                .exitCode())
        .isEqualTo(code);
  }
}
