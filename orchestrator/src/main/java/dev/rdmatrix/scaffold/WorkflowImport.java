package dev.rdmatrix.scaffold;

import dev.rdmatrix.matrix.Variables;
import dev.rdmatrix.problem.NearName;
import dev.rdmatrix.problem.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Takes the cells from a GitHub workflow, and notes all that does not come along. */
final class WorkflowImport {
  /** Those that the compiler and the build systems read by themselves. */
  private static final Set<String> READ_BY_TOOLS =
      Set.of(Variables.CXX, "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS");

  private final Yaml workflow;
  private final Consumer<String> notes;

  WorkflowImport(Yaml workflow, Consumer<String> notes) {
    this.workflow = workflow;
    this.notes = notes;
  }

  /** The cells of these jobs, or of the only one with a matrix, as {@link CellsText}. */
  String cells(List<String> ids) {
    List<JobConversion> conversions = new ArrayList<>();
    chosen(ids)
        .forEach(
            (id, job) -> {
              conversions.add(new JobConversion(job, matrix(job).orElseThrow(), notes));
              noteTheRest(id, job);
            });
    List<Map<String, String>> cells =
        conversions.stream().flatMap(job -> job.cells().stream()).distinct().toList();
    if (cells.isEmpty()) {
      throw Problem.usage("no cell of " + workflow.file() + " can be carried over")
          .withHint("run `rdmatrix init` without --from-workflow, and add the cells yourself");
    }
    noteUnread(cells);
    Optional<String> axes =
        conversions.size() == 1
            ? conversions.get(0).axes().map(CellsText::matrix)
            : Optional.empty();
    return axes.orElseGet(() -> CellsText.lines(cells));
  }

  private Map<String, Yaml> chosen(List<String> ids) {
    Map<String, Yaml> jobs =
        new LinkedHashMap<>(workflow.get("jobs").map(Yaml::members).orElse(Map.of()));
    jobs.values().removeIf(job -> matrix(job).isEmpty());
    if (jobs.isEmpty()) {
      throw Problem.usage("no job of " + workflow.file() + " has a strategy.matrix")
          .withHint("name another workflow, or leave --from-workflow out");
    }
    if (ids.isEmpty() && jobs.size() > 1) {
      throw Problem.usage("several jobs of " + workflow.file() + " have a matrix")
          .withHint("choose one or more with --job: " + NearName.list(jobs.keySet()));
    }
    for (String id : ids) {
      if (!jobs.containsKey(id)) {
        throw Problem.usage(workflow.file() + " has no job \"" + id + "\" with a matrix")
            .withHint(NearName.hint(id, jobs.keySet(), "--job takes"));
      }
    }
    jobs.keySet().removeIf(id -> !ids.isEmpty() && !ids.contains(id));
    return jobs;
  }

  private static Optional<Yaml> matrix(Yaml job) {
    return job.get("strategy").flatMap(strategy -> strategy.get("matrix"));
  }

  private void noteTheRest(String id, Yaml job) {
    List<String> rest = new ArrayList<>();
    Stream.of("steps", "uses", "env", "services", "if", "continue-on-error", "timeout-minutes")
        .filter(key -> job.get(key).isPresent())
        .forEach(rest::add);
    job.get("container").stream()
        .flatMap(container -> container.members().keySet().stream())
        .filter(key -> !key.equals("image"))
        .forEach(key -> rest.add("container." + key));
    workflow.get("env").ifPresent(env -> rest.add("the workflow's env"));
    if (!rest.isEmpty()) {
      notes.accept("not carried over from the job \"" + id + "\": " + String.join(", ", rest));
    }
  }

  /** Cells that differ only in these would all test the same thing. */
  private void noteUnread(List<Map<String, String>> cells) {
    List<String> unread =
        cells.stream()
            .flatMap(cell -> cell.keySet().stream())
            .distinct()
            .filter(name -> Variables.isFree(name) && !READ_BY_TOOLS.contains(name))
            .toList();
    if (!unread.isEmpty()) {
      notes.accept(
          "the steps get these variables, but do not use them yet: " + String.join(", ", unread));
    }
  }
}
