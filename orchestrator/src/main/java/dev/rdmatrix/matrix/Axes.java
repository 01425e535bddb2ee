package dev.rdmatrix.matrix;

import dev.rdmatrix.problem.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A matrix as GitHub Actions expands it. All values are tidied. */
public record Axes(
    Map<String, List<String>> axes,
    List<Map<String, String>> exclude,
    List<Map<String, String>> include) {
  public static final int MOST_CELLS = 10_000;

  /** Each cell's declared variables, with the first axis changing slowest. */
  public List<Map<String, String>> expand() {
    checkSize();
    List<Map<String, String>> combinations = product();
    combinations.removeIf(cell -> exclude.stream().anyMatch(entry -> fits(entry, cell)));
    List<Map<String, String>> added = new ArrayList<>();
    for (Map<String, String> entry : include) {
      List<Map<String, String>> matches =
          combinations.stream().filter(cell -> fits(entry, cell)).toList();
      matches.forEach(cell -> cell.putAll(entry));
      if (matches.isEmpty()) {
        added.add(entry);
      }
    }
    combinations.addAll(added);
    return combinations;
  }

  /** By counting, so that a matrix far too large costs neither time nor memory. */
  private void checkSize() {
    long count = 1;
    for (List<String> values : axes.values()) {
      count *= values.size();
      if (count > MOST_CELLS) {
        throw Problem.usage("the axes make more than " + MOST_CELLS + " combinations")
            .withHint("use fewer axes, and list the other cells that you need under \"cells\"");
      }
    }
    if (exclude.size() + include.size() > MOST_CELLS) {
      throw Problem.usage("\"exclude\" and \"include\" have more than " + MOST_CELLS + " entries")
          .withHint("split the matrix over several files");
    }
    Variables.checkCount(
        Stream.concat(Stream.of(axes), include.stream())
            .flatMap(entry -> entry.keySet().stream())
            .distinct()
            .count());
  }

  private boolean fits(Map<String, String> entry, Map<String, String> cell) {
    return entry.entrySet().stream()
        .allMatch(
            pair ->
                !axes.containsKey(pair.getKey())
                    || pair.getValue().equals(cell.get(pair.getKey())));
  }

  private List<Map<String, String>> product() {
    List<Map<String, String>> cells = new ArrayList<>();
    if (!axes.isEmpty()) {
      cells.add(Map.of());
    }
    for (Map.Entry<String, List<String>> axis : axes.entrySet()) {
      List<Map<String, String>> longer = new ArrayList<>();
      for (Map<String, String> cell : cells) {
        for (String value : axis.getValue()) {
          var next = new LinkedHashMap<>(cell);
          next.put(axis.getKey(), value);
          longer.add(next);
        }
      }
      cells = longer;
    }
    return cells;
  }
}
