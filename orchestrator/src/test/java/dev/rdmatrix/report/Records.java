package dev.rdmatrix.report;

import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.results.Benchmark;
import dev.rdmatrix.results.CellRecord;
import dev.rdmatrix.results.Outcome;
import dev.rdmatrix.results.RunRecord;
import dev.rdmatrix.results.Status;
import dev.rdmatrix.results.StepRecord;
import dev.rdmatrix.results.TestRecord;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Short ways to write records. */
public final class Records {
  private Records() {}

  public static CellRecord cell(String id, StepRecord... steps) {
    return cell(id, Map.of(), steps);
  }

  public static CellRecord cell(String id, Map<String, String> vars, StepRecord... steps) {
    var cell = new CellRecord.Builder(new Cell(id, vars, vars, List.of()));
    cell.steps.addAll(List.of(steps));
    return cell.build(Outcome.worstOf(cell.steps));
  }

  public static StepRecord step(String name, Status status) {
    return step(name, status, step -> {});
  }

  public static StepRecord step(String name, Status status, Consumer<StepRecord.Builder> edit) {
    var step = new StepRecord.Builder(name);
    edit.accept(step);
    return step.build(new Outcome(status, status.isFailure() ? "exit code 2" : null, null));
  }

  public static TestRecord test(String name, TestRecord.Result result) {
    return new TestRecord(name, null, result, 0.1, null, null, null, null);
  }

  /** Bandwidths at 2, 4, 8... bytes. */
  public static Benchmark table(String unfit, long... values) {
    return new Benchmark(
        "the output",
        List.of(new Benchmark.Column("bytes", null), new Benchmark.Column("BW average", "MB/sec")),
        IntStream.range(0, values.length)
            .mapToObj(i -> List.of(BigDecimal.valueOf(2L << i), BigDecimal.valueOf(values[i])))
            .toList(),
        null,
        unfit);
  }

  public static RunRecord run(CellRecord... cells) {
    return new RunRecord(
        1,
        "20260101-120000-abc123",
        "mylib",
        "sum",
        true,
        null,
        null,
        null,
        null,
        null,
        null,
        List.of(cells));
  }
}
