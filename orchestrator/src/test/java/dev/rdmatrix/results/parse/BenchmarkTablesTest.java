package dev.rdmatrix.results.parse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.results.Benchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The files are from perftest 25.01.0. Mercury's sample follows the format strings of its na_perf.
 */
class BenchmarkTablesTest {
  private static final String RULE = "-".repeat(87) + "\n";
  private static final String PERFTEST =
      RULE
          + " #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]\n"
          + " 2          5000             0.10               0.09   \t\t   0.049500\n"
          + " 4          5000             0.21               0.20   \t\t   0.051234\n"
          + RULE;

  private static final String MERCURY =
      """
      # Bulk put v4.0.0
      # Size              Bandwidth (MiB/s)            "Time (us)"
      1                                0.05                  19.20
      2                                0.10                  19.07
      """;

  @TempDir Path folder;

  private Parsed read(String text) {
    var parsed = new Parsed();
    BenchmarkTables.read(
        text.contains("#bytes") ? BenchmarkTables.Layout.PERFTEST : BenchmarkTables.Layout.MERCURY,
        Samples.file(folder, text),
        "it",
        parsed);
    return parsed;
  }

  private static String shown(Parsed parsed) {
    Benchmark table = parsed.benchmarks.get(0);
    return table.columns().stream().map(column -> column.name() + "/" + column.unit()).toList()
        + " "
        + table.rows()
        + " "
        + table.suspect()
        + " "
        + parsed.flaws;
  }

  @Test
  void numbersAndUnitsAreKeptAsPrintedHoweverUntidy() {
    assertThat(Samples.untidy().map(spoil -> shown(read(spoil.apply(PERFTEST)))))
        .containsOnly(
            "[bytes/null, iterations/null, BW peak/MB/sec, BW average/MB/sec, MsgRate/Mpps] [[2, 5000, 0.10, 0.09, 0.049500], [4, 5000, 0.21, 0.20, 0.051234]] null []");
    assertThat(Samples.untidy().map(spoil -> shown(read(spoil.apply(MERCURY)))))
        .containsOnly(
            "[Size/null, Bandwidth/MiB/s, Time/us] [[1, 0.05, 19.20], [2, 0.10, 19.07]] null []");
  }

  @Test
  void linesAmongTheRowsMakeATableSuspect() {
    String logged = "# [1234.5] mercury->op [error] na_ofi.c:1 operation canceled";
    assertThat(read(MERCURY.replace("\n2 ", "\n" + logged + "\n2 ")).benchmarks.get(0).suspect())
        .containsExactly(logged);
    assertThat(read(MERCURY + logged + "\n").benchmarks.get(0).suspect()).containsExactly(logged);
    assertThat(read(PERFTEST.replace("0.21 ", "inf ")).benchmarks.get(0).suspect())
        .singleElement()
        .asString()
        .contains("inf");
    assertThat(read(MERCURY + MERCURY).benchmarks)
        .extracting(Benchmark::suspect)
        .containsExactly(null, null);
  }

  @Test
  void aCutOffTableIsAFlawAndGivesNoWrongNumber() {
    for (String cut :
        List.of(
            PERFTEST.substring(0, PERFTEST.indexOf("1234")),
            MERCURY.substring(0, MERCURY.indexOf("9.07")),
            MERCURY.substring(0, MERCURY.indexOf("19.07")))) {
      Parsed parsed = read(cut);
      assertThat(parsed.flaws).containsExactly("a table in it is cut off");
      assertThat(parsed.benchmarks.get(0).rows()).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    perftest-bw.txt  | BW average/MiB/sec | 65536, 200, 41.89, 41.85, 0.000670
    perftest-lat.txt | t_typical/usec     | 64, 200, 623.19, 4712.00, 3991.46, 3494.40, 921.57, 4692.65, 4712.00
    """)
  void realOutputIsReadHoweverUntidyAndNeverWhenCutOff(String name, String column, String row)
      throws IOException {
    String real = Files.readString(Path.of("src/test/resources/results", name));
    assertThat(Samples.untidy().map(spoil -> shown(read(spoil.apply(real)))))
        .allSatisfy(
            table -> assertThat(table).contains(column).endsWith("[[" + row + "]] null []"));
    for (int end = real.indexOf("#bytes") + 8; end < real.lastIndexOf("\n---"); end += 7) {
      assertThat(read(real.substring(0, end)).flaws).as("cut at %d", end).isNotEmpty();
    }
  }
}
