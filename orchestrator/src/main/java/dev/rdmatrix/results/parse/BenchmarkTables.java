package dev.rdmatrix.results.parse;

import dev.rdmatrix.results.Benchmark;
import dev.rdmatrix.results.Lines;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Reads the tables that perftest and Mercury's benchmarks print. */
public final class BenchmarkTables {
  private static final Pattern NUMBERS = Pattern.compile("\\s*+(?:\\d++(?:\\.\\d++)?+\\s*+)++");
  private static final Pattern TROUBLE = Pattern.compile("(?i)\\b(error|fail|fatal|nan|inf)");
  private static final int MOST_SUSPECT_LINES = 50;

  /** No row is that long, and a longer number could not be read back from results.json. */
  private static final int LONGEST_LINE = 1000;

  /**
   * How one tool lays a table out.
   *
   * @param column finds each column in the header: its name, and its unit if it has one
   * @param ruled whether a line of dashes closes the table
   */
  public record Layout(Pattern header, Pattern column, boolean ruled) {
    public static final Layout PERFTEST =
        new Layout(
            Pattern.compile("\\s*#bytes\\b.*"),
            Pattern.compile("(#\\w+|[^\\s\\[]++(?: [^\\s\\[]++)*+)(?:\\[([^\\]]*)\\])?"),
            true);
    public static final Layout MERCURY =
        new Layout(
            Pattern.compile("\\s*\"?# Size\\b.*"),
            Pattern.compile("(Size|\\w[^\"()]*?(?= \\())(?: \\(([^)]*)\\))?"),
            false);
  }

  private final Layout layout;
  private final String source;
  private final Parsed parsed;
  private List<Benchmark.Column> columns = List.of();
  private final List<List<BigDecimal>> rows = new ArrayList<>();
  private final List<String> suspect = new ArrayList<>();

  /** Other lines since the last row. They may be the start of whatever follows the table. */
  private final List<String> strays = new ArrayList<>();

  private BenchmarkTables(Layout layout, String source, Parsed parsed) {
    this.layout = layout;
    this.source = source;
    this.parsed = parsed;
  }

  /** {@code name} is what messages call the file. */
  public static void read(Layout layout, Path file, String name, Parsed parsed) {
    var reader = new BenchmarkTables(layout, name, parsed);
    var lines =
        new Lines(line -> reader.accept(StringUtils.abbreviate(Parsed.clean(line), LONGEST_LINE)));
    boolean lastLineEnded = lines.read(file);
    // A row that was cut in its last number would read as another number.
    boolean cutInRow = !lastLineEnded && reader.strays.isEmpty() && !reader.rows.isEmpty();
    if (cutInRow) {
      reader.rows.remove(reader.rows.size() - 1);
    }
    reader.endTable(!layout.ruled && !cutInRow);
  }

  private void accept(String line) {
    if (layout.header.matcher(line).matches()) {
      endTable(!layout.ruled);
      columns =
          layout
              .column
              .matcher(line)
              .results()
              .map(found -> new Benchmark.Column(found.group(1).replace("#", ""), found.group(2)))
              .toList();
    } else if (columns.isEmpty() || line.isBlank()) {
      return;
    } else if (layout.ruled && line.strip().matches("-{10,}")) {
      endTable(true);
    } else if (NUMBERS.matcher(line).matches()
        && line.strip().split("\\s+", -1).length == columns.size()) {
      if (parsed.admit(columns.size(), line.length())) {
        rows.add(Stream.of(line.strip().split("\\s+", -1)).map(BigDecimal::new).toList());
      }
      strays.forEach(this::suspect);
      strays.clear();
    } else if (strays.size() < MOST_SUSPECT_LINES) {
      strays.add(line.strip());
    }
  }

  private void suspect(String line) {
    if (suspect.size() < MOST_SUSPECT_LINES) {
      suspect.add(line);
    }
  }

  private void endTable(boolean whole) {
    if (columns.isEmpty()) {
      return;
    }
    boolean halfRow = !strays.isEmpty() && NUMBERS.matcher(strays.get(strays.size() - 1)).matches();
    if (!whole || halfRow || rows.isEmpty()) {
      parsed.flaw("a table in " + source + (whole && !halfRow ? " has no rows" : " is cut off"));
    }
    strays.stream()
        .filter(line -> layout.ruled || TROUBLE.matcher(line).find())
        .forEach(this::suspect);
    if (parsed.admit(columns.size(), LONGEST_LINE + String.join("", suspect).length())) {
      parsed.benchmarks.add(
          new Benchmark(
              source,
              columns,
              List.copyOf(rows),
              suspect.isEmpty() ? null : List.copyOf(suspect),
              null));
    }
    columns = List.of();
    Stream.of(rows, suspect, strays).forEach(List::clear);
  }
}
