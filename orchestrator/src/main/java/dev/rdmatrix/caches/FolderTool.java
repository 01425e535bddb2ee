package dev.rdmatrix.caches;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rdmatrix.engine.Captured;
import dev.rdmatrix.engine.Container;
import dev.rdmatrix.image.Layout;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.rdma.Guest;
import dev.rdmatrix.tasks.Threads;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Calls dockerfiles/cell/work-folder.c in a cell. */
record FolderTool(Container container) {
  /** Names of at most 4 KiB each, that together stay below Linux's limit on arguments. */
  private static final int NAMES_AT_ONCE = 400;

  private static final String PROGRAM = Layout.program("work-folder");
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /** All that the folder holds, and the time by the engine's clock. */
  record Listing(Map<String, String> stamps, List<String> now) {}

  Listing list() {
    return call(List.of("list"));
  }

  void remove(List<String> names) {
    forAll(List.of("remove"), names);
  }

  /** All get one time, so that none seems made from another. */
  Listing touch(List<String> now, List<String> names) {
    return forAll(Stream.concat(Stream.of("touch"), now.stream()).toList(), names)
        .orElseGet(this::list);
  }

  /** Whether the user's processes have ended when asked to. It works in a cancelled thread too. */
  boolean interrupt(boolean inGuest) {
    List<String> asking = List.of(PROGRAM, "interrupt");
    Future<Boolean> ended =
        Threads.detached(
            "interrupt",
            () ->
                Captured.run(
                        container,
                        Layout.chore(inGuest ? Guest.inGuest(asking) : asking, Layout.ROOT))
                    .finished());
    try {
      return Threads.endsWithinEvenIfCancelled(ended, PATIENCE) && Threads.await(ended);
    } catch (Problem gone) {
      return false;
    }
  }

  private Optional<Listing> forAll(List<String> verb, List<String> names) {
    Listing last = null;
    for (int from = 0; from < names.size(); from += NAMES_AT_ONCE) {
      last =
          call(
              Stream.concat(verb.stream(), names.stream().skip(from).limit(NAMES_AT_ONCE))
                  .toList());
    }
    return Optional.ofNullable(last);
  }

  private Listing call(List<String> arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    container.exec(
        Layout.chore(Stream.concat(Stream.of(PROGRAM), arguments.stream()).toList(), Layout.ROOT),
        new Container.Output(out::writeBytes, err::writeBytes));
    List<String> items = List.of(out.toString(UTF_8).split("\0", -1));
    var end = new Captured(items.get(items.size() - 1), err.toString(UTF_8));
    if (!end.finished()) {
      throw Problem.machinery("cannot bring the work folder up to date: " + end.complaint())
          .withHint("run again; it then starts afresh");
    }
    Map<String, String> stamps = new HashMap<>();
    items.subList(0, items.size() - 1).stream()
        .map(item -> item.split(" ", 2))
        .forEach(pair -> stamps.put(pair[1], pair[0]));
    return new Listing(stamps, List.of(end.stdout().split("\\s", -1)).subList(0, 2));
  }
}
