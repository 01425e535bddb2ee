package dev.rdmatrix.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Old against new. */
class PeersIT extends ProjectTest {
  private static final String PROGRAM =
      """
      import os, socket, sys
      address, format = (os.environ.get("RDMA_ADDR", "127.0.0.1"), int(os.environ["TEST_PORT"])), open("built", "rb").read()
      print(os.environ["REF"], os.environ["EXPORTED"], socket.gethostname(), flush=True)
      open("trace", "x")
      if sys.argv[1] == "server":
          listener = socket.create_server(address)
          print("listening", flush=True)
          sys.exit(listener.accept()[0].recv(9) != format)
      socket.create_connection(address).send(format)
      open("of-client", "w").write(os.environ["REF"])
      """;

  /** Three tags, of which the last has changed its wire format. */
  static void tag(Project project, String refs, String keys) {
    project
        .write("program.py", PROGRAM)
        .shell(
            """
        git init -q; echo old >format; git add .; git commit -qm one; git tag v1
        git commit -qm two --allow-empty; git tag v2
        echo new >format; git commit -qam three; git tag v3""");
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'REF': [%s]}, 'source': {'from': '.', 'ref': '${REF}'}, 'steps': [
         {'name': 'build', 'run': ['test $REF != \\'${BROKEN:-}\\'', 'cp format built', 'echo EXPORTED=$RANDOM$RANDOM | tee -a $RDMATRIX_ENV']},
         {'name': 'wire', %s 'artifacts': 'of-client', 'server': 'python3 program.py server', 'ready': 'listening', 'client': 'python3 program.py client'},
         {'name': 'after', 'when': 'always', 'run': 'test ! -e trace'}]
        """
            .formatted(refs, keys));
  }

  private static List<String> grid(Ran ran) {
    return ran.results()
        .path("cells")
        .valueStream()
        .map(
            cell ->
                cell.at("/steps/1/pairs")
                    .valueStream()
                    .map(pair -> pair.path("status").asText())
                    .collect(joining(" ")))
        .toList();
  }

  private static final List<String> GRID =
      List.of("passed passed failed", "passed passed failed", "failed failed passed");

  @Test
  void exactlyThePairsWithTwoFormatsAreRed() {
    tag(project, "'v1', 'v2', 'v3'", "'peers': '*',");
    Ran ran = project.run("-j", "1").exits(1).leftNoContainer();

    assertThat(grid(ran)).isEqualTo(GRID);
    assertThat(ran.cells("/steps/2/status")).containsOnly("passed");
    assertThat(ran.cells("/source/commit"))
        .isEqualTo(project.shell("git rev-parse v1 v2 v3").lines().toList());
    assertThat(ran.stdout())
        .containsPattern("REF=v3 +failed +failed +passed")
        .contains("fails in every pair in which exactly one side has REF=v3, and in no other");
    // Every server met the one build of v2, and its client's files came back.
    assertThat(ran.cells("/steps/1/pairs/1/client/log"))
        .extracting(ran::file)
        .allMatch(
            log ->
                log.startsWith("v2 " + ran.logs(0).get(1).strip().replace("EXPORTED=", "") + " "));
    assertThat(ran.cells("/steps/1/pairs/1/artifacts/0")).extracting(ran::file).containsOnly("v2");
    assertThat(ran.file("junit.xml")).contains("wire (client debian-12-ref_v3)");

    project.shell("rm -rf .git program.py");
    Ran again = project.reproduce(ran.bundle()).exits(1).leftNoContainer();
    assertThat(grid(again)).containsExactly("passed skipped failed");
    assertThat(again.stdout()).contains("The failure came back");
  }

  @Test
  @Tag("slow")
  void theGridIsTheSameWithFourJobsAndFromThreeShards() {
    tag(project, "'v1', 'v2', 'v3'", "'peers': '*',");
    Ran wide = project.run("-j", "4").exits(1);
    assertThat(grid(wide)).isEqualTo(GRID);
    assertThat(wide.stderr().lines()).filteredOn(line -> line.endsWith(": build ...")).hasSize(3);

    String[] shards =
        Stream.of("1/3", "2/3", "3/3")
            .map(
                shard ->
                    project.run("--shard", shard).exits(1).leftNoContainer().folder().toString())
            .toArray(String[]::new);
    assertThat(grid(project.report(shards).exits(1))).isEqualTo(GRID);
  }

  @Test
  void aPeerThatCannotBeBuiltIsAnErrorThatNothingExcuses() {
    tag(project, "'v1', 'v2', 'v3', 'v4'", "'peers': 'REF=v2,v3,v4',");
    project.shell("sed -i 's/^{/{\"allow_failure\": \"REF=v1\", /' matrix.json");
    Ran ran = project.run("REF=v1", "--env", "BROKEN=v2").exits(1).leftNoContainer();

    assertThat(grid(ran)).containsExactly("error failed error");
    assertThat(ran.steps("/pairs/0/reason").get(1))
        .isEqualTo("the peer could not be built: build: exit code 1");
    assertThat(ran.steps("/pairs/2/reason").get(1)).contains("has no ref \"v4\"");
  }

  @Test
  @Tag("slow")
  void eachSideHasItsOwnFilesInOneGuestAndInTwo() {
    for (int nodes : List.of(1, 2)) {
      project = new Project(scratch.resolve("nodes" + nodes));
      tag(project, "'v2', 'v3'", "'peers': 'REF=v3', 'rdma': 'required', 'nodes': " + nodes + ",");
      Ran ran = project.run("REF=v2").exits(1).leftNoContainer();

      assertThat(ran.steps("/pairs/0/reason").get(1))
          .isEqualTo("server: exit code 1; client: exit code 0");
      assertThat(ran.file(ran.steps("/pairs/0/server/log").get(1)))
          .matches("v2 \\d+ node1\nlistening\n");
      assertThat(ran.file(ran.steps("/pairs/0/client/log").get(1)))
          .matches("v3 \\d+ node" + nodes + "\n");
      assertThat(ran.file(ran.steps("/pairs/0/artifacts/0").get(1))).isEqualTo("v3");
      assertThat(ran.cells("/rdma/kernel")).doesNotContain("");
    }
  }

  @Test
  @Tag("slow")
  void theGuestsAfterThePairsDoNotOverwriteTheConsoleOfThoseBefore() {
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=12', 'steps': [
         {'rdma': 'required', 'user': 'root', 'run': 'echo `<0>before the pairs` >/dev/kmsg'},
         {'peers': '*', 'server': 'echo listening', 'ready': 'listening', 'client': 'true'},
         {'rdma': 'required', 'user': 'root', 'run': 'echo `<0>after the pairs` >/dev/kmsg'}]
        """);
    Ran ran = project.run().exits(0);
    String cell = "cells/" + ran.cells("/id").get(0);
    assertThat(ran.file(cell + "/guest-console.log")).contains("before the pairs");
    assertThat(ran.file(cell + "/2-guest-console.log")).contains("after the pairs");
  }
}
