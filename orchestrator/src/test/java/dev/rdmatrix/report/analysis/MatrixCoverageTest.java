package dev.rdmatrix.report.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.record.CellRecord;
import dev.rdmatrix.record.LineCoverage;
import dev.rdmatrix.record.Outcome;
import dev.rdmatrix.record.RunFolder;
import dev.rdmatrix.record.RunRecord;
import dev.rdmatrix.record.RunRecordBuilder;
import dev.rdmatrix.record.StepRecord;
import dev.rdmatrix.record.parse.Lcov;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MatrixCoverageTest {
  @TempDir Path folder;

  private CellRecord cell(String id, boolean flush, String lines) throws IOException {
    Files.writeString(
        folder.resolve(id),
        "SF:a.c\nFN:1,barrier\nFNDA:1,barrier\nBRDA:1,0,0,1\n"
            + lines.replaceAll("(\\d+)=(\\d+) ?", "DA:$1,$2\n")
            + "end_of_record\n");
    return CellRecord.of(id, Map.of(), Outcome.PASSED)
        .withFeatures(Map.of("flush", flush))
        .withSteps(List.of(StepRecord.unstarted("test", Outcome.PASSED).withCoverage(id)));
  }

  private MatrixCoverage of(CellRecord... cells) {
    return MatrixCoverage.of(
            RunRecordBuilder.builder().cells(List.of(cells)).build(),
            new RunFiles(new RunFolder(folder)))
        .orElseThrow();
  }

  @Test
  void linesAreGroupedByTheKindOfCellThatRanThem() throws IOException {
    MatrixCoverage coverage =
        of(
            cell("old", false, "1=1 7=2 9=2 12=0"),
            cell("new", true, "1=1 3=1 7=0 9=0 12=0"),
            cell("newer", true, "1=3 3=1 7=0 9=0 12=0"),
            cell("other", true, "12=1")
                .withSource(new RunRecord.Source("sum", null, null).at("v1")));

    assertThat(coverage.totals())
        .isEqualTo(
            "4 of 5 lines ran in some cell (80%); not counted: 1 cell with no coverage of this source");
    assertThat(
            coverage.groups(9).stream()
                .map(
                    group ->
                        group.cells()
                            + " "
                            + group.kind()
                            + " "
                            + group.ranges().stream()
                                .map(range -> range.first() + "-" + range.last())
                                .toList()))
        .containsExactly(
            "[] [] [12-12]", "[old] [without flush] [7-9]", "[new, newer] [with flush] [3-3]");
    var text = new StringWriter();
    coverage.merged().write(text);
    assertThat(text.toString())
        .contains("FNDA:3,barrier\n", "BRDA:1,0,0,3\n", "DA:1,5\n", "LF:5\nLH:4\nend_of_record\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SF:a;DA:1,1 | is cut off",
        "SF:a;DA:1;end_of_record | at line 2",
        "<coverage> | at line 1",
        "DA:1,1 | at line 1",
        "SF:a;FNL:0,1;FNA:0,1,f;end_of_record;SF:b;FNA:0,1,f;end_of_record | at line 6"
      })
  void aBrokenTracefileSaysWhere(String lines, String flaw) throws IOException {
    assertThat(
            Lcov.read(
                Files.writeString(folder.resolve("a"), lines.replace(';', '\n')),
                Optional::of,
                new LineCoverage()))
        .get()
        .asString()
        .endsWith(flaw);
  }
}
