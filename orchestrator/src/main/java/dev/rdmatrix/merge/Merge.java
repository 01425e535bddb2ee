package dev.rdmatrix.merge;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.rdmatrix.config.MatrixFile;
import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.problem.Warning;
import dev.rdmatrix.record.CellRecord;
import dev.rdmatrix.record.Coverage;
import dev.rdmatrix.record.Dependency;
import dev.rdmatrix.record.Outcome;
import dev.rdmatrix.record.RecordTexts;
import dev.rdmatrix.record.RunRecord;
import dev.rdmatrix.record.Status;
import dev.rdmatrix.record.StoredRun;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Makes one record of the runs of several shards or jobs. */
public final class Merge {
  /**
   * What a matrix file says of the runs.
   *
   * @param whole whether the cells are the whole matrix or a whole set
   */
  public record Expected(MatrixFile file, List<Cell> cells, boolean whole) {}

  private static final Outcome UNREPORTED = Outcome.of(Status.NOT_RUN, "no run reported this cell");

  private final List<StoredRun> runs;
  private final Optional<Expected> expected;

  /** There is a run, or something expected. A run that is named twice counts once. */
  public Merge(List<StoredRun> given, Optional<Expected> expected) {
    Set<RunRecord> seen = new HashSet<>();
    runs =
        given.stream()
            .filter(run -> seen.add(run.record()))
            .sorted(Comparator.comparing(run -> run.record().run()))
            .toList();
    this.expected = expected;
    refuseDifferent("matrix files", run -> Optional.of(run.matrix()));
    refuseDifferent(
        "sources", run -> Optional.ofNullable(run.source()).map(RunRecord.Source::digest));
    records()
        .flatMap(run -> run.cells().stream())
        .flatMap(cell -> Stream.ofNullable(cell.source()))
        .flatMap(source -> Stream.ofNullable(source.from()))
        .distinct()
        .forEach(
            place ->
                refuseDifferent(
                    "sources",
                    run ->
                        run.cells().stream()
                            .flatMap(cell -> Stream.ofNullable(cell.source()))
                            .filter(source -> place.equals(source.from()))
                            .map(RunRecord.Source::digest)
                            .findFirst()));
    records()
        .flatMap(Merge::gitCommits)
        .map(Merge::ref)
        .distinct()
        .forEach(
            ref ->
                refuseDifferent(
                    "commits of " + ref,
                    run ->
                        gitCommits(run)
                            .filter(git -> ref(git).equals(ref))
                            .map(Dependency::commit)
                            .findFirst()));
    expected.ifPresent(
        wanted ->
            runs.stream()
                .filter(run -> !run.record().matrix().equals(wanted.file.digest()))
                .findFirst()
                .ifPresent(
                    run -> {
                      throw Problem.usage(
                              run.folder().path()
                                  + " is a run of another matrix file than "
                                  + wanted.file.path())
                          .withHint("check out the commit that was run, or leave -f out");
                    }));
  }

  private static Stream<Dependency> gitCommits(RunRecord run) {
    return run.cells().stream().flatMap(CellRecord::gitCommits);
  }

  private static String ref(Dependency git) {
    return git.ref() + " in " + git.from();
  }

  private void refuseDifferent(String what, Function<RunRecord, Optional<String>> sum) {
    Map<String, Path> bySum = new LinkedHashMap<>();
    runs.forEach(
        run ->
            sum.apply(run.record())
                .ifPresent(value -> bySum.putIfAbsent(value, run.folder().path())));
    if (bySum.size() > 1) {
      throw Problem.usage(
              "these are runs of different "
                  + what
                  + ": "
                  + bySum.values().stream().limit(2).map(Path::toString).collect(joining(" and ")))
          .withHint(
              "merge only runs of one commit, for which RDMATRIX_PINS holds a branch still; --baseline compares with another");
    }
  }

  private static List<Object> settings(RunRecord run) {
    return Arrays.asList(run.env(), run.forced());
  }

  /** Such a pass would take the place of the failure, and may not have tested what failed. */
  private void refuseIfMendedWithOtherSettings(List<CellRecord> merged) {
    Map<String, Set<List<Object>>> failedWith = settingsByCell(Status::isFailure);
    Map<String, Set<List<Object>>> passedWith = settingsByCell(Status::isPass);
    for (CellRecord cell : merged) {
      if (cell.status().isPass()
          && !passedWith
              .getOrDefault(cell.id(), Set.of())
              .containsAll(failedWith.getOrDefault(cell.id(), Set.of()))) {
        throw Problem.usage(
                cell.id()
                    + " failed in one run, and has passed only with another --env, --enable or --disable")
            .withHint("run it again with the settings that it failed with, or leave that run out");
      }
    }
  }

  private Map<String, Set<List<Object>>> settingsByCell(Predicate<Status> wanted) {
    return records()
        .flatMap(
            run ->
                run.cells().stream()
                    .filter(cell -> wanted.test(cell.status()))
                    .map(cell -> Map.entry(cell.id(), settings(run))))
        .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toSet())));
  }

  /** Where each run's files go in the merged folder. */
  Map<StoredRun, String> places() {
    Map<StoredRun, String> places = new LinkedHashMap<>();
    runs.forEach(
        run ->
            places.put(
                run,
                runs.size() == 1
                    ? ""
                    : "runs/" + (places.size() + 1) + "-" + run.record().run() + "/"));
    return places;
  }

  public RunRecord record(String id, Consumer<Warning> warnings) {
    Map<String, List<CellRecord>> byId = new LinkedHashMap<>();
    Consumer<CellRecord> add =
        cell -> byId.computeIfAbsent(cell.id(), key -> new ArrayList<>()).add(cell);
    expected.ifPresent(
        wanted ->
            wanted.cells.forEach(
                cell -> add.accept(CellRecord.notRun(cell).withOutcome(UNREPORTED))));
    records()
        .flatMap(run -> Stream.ofNullable(run.shard()))
        .flatMap(shard -> shard.of().stream())
        .forEach(cell -> add.accept(CellRecord.of(cell.id(), cell.vars(), UNREPORTED)));
    places()
        .forEach(
            (run, place) ->
                RecordTexts.withPaths(run.record(), RunRecord.class, path -> place + path)
                    .cells()
                    .forEach(add));
    List<CellRecord> cells = new ArrayList<>();
    for (List<CellRecord> records : byId.values()) {
      var history = new CellHistory(records);
      CellRecord cell = history.merged();
      cells.add(cell);
      history
          .stillToPass()
          .ifPresent(
              what ->
                  warnings.accept(
                      new Warning(
                          cell.id()
                              + ": an earlier run counts, since no later run has passed "
                              + what,
                          "run the cell again where nothing that failed is skipped")));
    }

    if (records().map(Merge::settings).distinct().count() > 1) {
      refuseIfMendedWithOtherSettings(cells);
      warnings.accept(
          new Warning(
              "the runs differ in --env, --enable or --disable",
              "the report shows the settings of the last run"));
    }
    Optional<RunRecord> last = records().reduce((earlier, later) -> later);
    boolean ended =
        cells.stream()
            .noneMatch(
                cell -> cell.status() == Status.NOT_RUN || cell.status() == Status.CANCELLED);
    return new RunRecord(
            RunRecord.VERSION,
            id,
            last.map(RunRecord::name).orElseGet(() -> expected.orElseThrow().file.name()),
            last.map(RunRecord::matrix).orElseGet(() -> expected.orElseThrow().file.digest()),
            ended,
            ended
                ? null
                : records()
                    .flatMap(run -> Stream.ofNullable(run.reason()))
                    .findFirst()
                    .orElse(null),
            records().flatMap(run -> Stream.ofNullable(run.source())).findFirst().orElse(null),
            last.map(RunRecord::env).orElse(null),
            last.map(RunRecord::forced).orElse(null),
            null,
            null,
            cells)
        .withCover(coverNames(), whole());
  }

  private List<String> coverNames() {
    return expected
        .map(wanted -> wanted.file.features().cover())
        .orElseGet(
            () ->
                records()
                    .flatMap(run -> Stream.ofNullable(run.cover()))
                    .flatMap(cover -> cover.rules().stream())
                    .map(Coverage::name)
                    .distinct()
                    .toList());
  }

  private boolean whole() {
    return expected.map(Expected::whole).orElse(false)
        || records()
            .anyMatch(
                run ->
                    (run.cover() != null && run.cover().whole())
                        || (run.shard() != null && run.shard().whole()));
  }

  private Stream<RunRecord> records() {
    return runs.stream().map(StoredRun::record);
  }
}
