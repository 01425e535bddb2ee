package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The second host is lost, at each phase of a step with nodes or peers, and of a bisect. */
class LostHostIT extends LinkedHostsTest {
  private static final String STEPS =
      """
      'matrix': {'OS': 'debian', 'OS_VER': 12, 'N': [1, 2]}, 'allow_failure': 'OS=debian', 'steps': [
       {'name': 'build', 'run': 'truncate -s 20M sent; echo built'},
       {'name': 'pair', 'rdma': 'required', 'nodes': 2, %s 'ready': 'listening', 'artifacts': 'fetched',
        'server': 'echo server starts; sleep 3; echo listening',
        'client': 'echo client starts; sleep 3; truncate -s 100M fetched; echo client ends'}]
      """;

  /** With STOP the host falls silent, and with KILL its connections are closed. */
  private Ran loseTheHost(String signal, Project.Running running) {
    try {
      project.shell(
          "kill -%s $(<%s)".formatted(signal, TestEngine.folder().resolve("rdma-host/host2.pid")));
      Ran ran = running.finish();
      assertThat(containersOn(1)).isEmpty();
      return ran;
    } finally {
      TestHosts.stop(2);
      boot();
    }
  }

  /** The files are sent, the server starts, the client runs, and its files come back. */
  @ParameterizedTest(name = "{0} after \"{1}\", with peers: {2}")
  @CsvSource({
    "KILL, | built, false",
    "KILL, | server starts, false",
    "KILL, | client starts, false",
    "STOP, | client starts, false",
    "KILL, | client ends, false",
    "KILL, | built, true",
    "KILL, | client starts, true",
    "KILL, | client ends, true"
  })
  void aStepIsAnErrorThatNamesTheHost(String signal, String line, boolean peers) {
    project.matrix(STEPS.formatted(peers ? "'peers': 'N=2'," : ""));

    Ran ran =
        loseTheHost(signal, project.startRun("N=1", "-v", "--hosts", hosts).awaitMessage(line));

    assertThat(ran.exits(3).steps("/status")).containsExactly("passed", "error");
    assertThat(ran.steps("/reason").get(1)).contains("on the host rdma-host2");
    assertThat(ran.log(0)).isEqualTo("built\n");
  }

  @Test
  void aBisectStopsAndGoesOnWhenTheHostIsBack() {
    project
        .steps(
            "{'rdma': 'required', 'nodes': 2, 'run': 'echo trial starts; sleep 2; ssh rdma-host2 test ! -e $PWD/bug'}")
        .shell(
            "git init -q; for n in 0 1 2; do ((n != 1)) || touch bug; git add -A; git commit -q --allow-empty -m $n; git tag c$n; done");

    // Each gets one trial further: an end is checked, the search runs, and the answer is confirmed.
    for (int losses = 0; losses < 3; losses++) {
      loseTheHost("KILL", bisect().awaitMessage("| trial starts", 2)).exits(3);
    }

    Ran ended = bisect().finish().exits(0);
    assertThat(Project.json(ended.stdout()).path("subject").asText()).isEqualTo("1");
    assertThat(ended.stderr().split("run earlier", -1)).as(ended.stderr()).hasSize(3 + 1);
  }

  private Project.Running bisect() {
    return project.start("bisect", "--good", "c0", "-v", "--format", "json", "--hosts", hosts);
  }
}
