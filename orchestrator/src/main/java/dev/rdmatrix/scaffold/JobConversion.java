package dev.rdmatrix.scaffold;

import dev.rdmatrix.matrix.Axes;
import dev.rdmatrix.matrix.CellRules;
import dev.rdmatrix.problem.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** One job's matrix as cells. */
final class JobConversion {
  private final JobMatrix matrix;
  private final Translation translation;
  private final List<Map<String, String>> cells;

  JobConversion(Yaml job, Yaml strategyMatrix, Consumer<String> notes) {
    matrix = new JobMatrix(strategyMatrix, notes);
    List<Map<String, String>> rows = matrix.rows();
    translation = new Translation(new JobPlatform(job, notes), rows, notes);
    Map<String, Integer> leftOut = new LinkedHashMap<>();
    cells = each(rows, this::cell, problem -> leftOut.merge(problem.getMessage(), 1, Integer::sum));
    leftOut.forEach(
        (why, count) ->
            notes.accept("left out " + count + " of " + rows.size() + " cells: " + why));
  }

  List<Map<String, String>> cells() {
    return cells;
  }

  /**
   * The same cells as axes, if the workflow's shape survives. It does not when one of its axes
   * holds several variables that change together, as a list of lines or of images does.
   */
  Optional<Axes> axes() {
    Map<String, List<String>> axes = new LinkedHashMap<>();
    for (Map<String, String> cell : each(matrix.product(), this::cell, reported -> {})) {
      cell.forEach(
          (name, value) -> {
            List<String> values = axes.computeIfAbsent(name, first -> new ArrayList<>());
            if (!values.contains(value)) {
              values.add(value);
            }
          });
    }
    long size =
        axes.values().stream()
            .mapToLong(List::size)
            .reduce(1, (product, next) -> Math.min(product * next, Integer.MAX_VALUE));
    if (axes.isEmpty() || size > matrix.product().size()) {
      return Optional.empty();
    }
    var shaped =
        new Axes(
            axes,
            entries(matrix.exclusions()).stream()
                .filter(entry -> axes.keySet().containsAll(entry.keySet()))
                .toList(),
            entries(matrix.inclusions()));
    return Optional.of(shaped).filter(it -> Set.copyOf(it.expand()).equals(Set.copyOf(cells)));
  }

  private List<Map<String, String>> entries(List<Map<String, String>> given) {
    return each(given, translation::entry, reported -> {}).stream()
        .filter(entry -> !entry.isEmpty())
        .toList();
  }

  private Map<String, String> cell(Map<String, String> row) {
    Map<String, String> cell = translation.cell(row);
    new CellRules(Map.of(), CellRules.Base.DISTRO).cell(cell);
    return cell;
  }

  private static List<Map<String, String>> each(
      List<Map<String, String>> rows,
      UnaryOperator<Map<String, String>> translate,
      Consumer<Problem> refused) {
    List<Map<String, String>> translated = new ArrayList<>();
    for (Map<String, String> row : rows) {
      try {
        translated.add(translate.apply(row));
      } catch (Problem problem) {
        refused.accept(problem);
      }
    }
    return translated;
  }
}
