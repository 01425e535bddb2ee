package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Steps on several guests. */
class NodesIT extends ProjectTest {
  private static final String RPING =
      """
      'rdma': 'required', 'timeout': '2m', 'ready': 'rdma_listen', 'server': 'rping -s -d -V -C 5 -a $RDMA_ADDR -p $TEST_PORT'""";

  @Test
  @Tag("slow")
  void realToolsPassBetweenTwoNodes() {
    project.matrix(
        GuestIT.TOOLS
            .replace(", 'OS_VER=12 BUILD_RDMA_CORE=1'", "")
            .replace("'rdma': 'required',", "'rdma': 'required', 'nodes': 2, 'min_packets': 20,"));
    Ran ran = project.run("-j", "2").exits(0).leftNoContainer();

    assertThat(ran.logs(0)).hasSize(3).allMatch(log -> log.contains("rdma-ping-4"));
    assertThat(ran.logs(1)).allSatisfy(log -> assertThat(log).containsPattern("(?m)^ 4096 +200 "));
    for (String node : List.of("0/nodes/0", "0/nodes/1", "1/nodes/0", "1/nodes/1")) {
      assertThat(ran.cells("/steps/" + node + "/packets"))
          .allMatch(sent -> Long.parseLong(sent) > 0);
      assertThat(ran.cells("/steps/" + node + "/packets_to_peers"))
          .allMatch(sent -> Long.parseLong(sent) > 0);
    }
    assertThat(ran.stderr()).doesNotContain("sent no packet");
  }

  @Test
  void eachNodeIsAMachineOfItsOwnThatSshReaches() {
    project.write(
        "each.sh",
        """
        echo $(hostname) $RDMA_GID_INDEX $(ibv_devinfo | grep -o "active_mtu.*") $RDMA_NODE $RDMA_NODE_ADDR $RDMA_ADDR $(getent hosts node2) $(xargs <$RDMA_HOSTFILE) $(ls /tmp/mine 2>/dev/null)
        cat /sys/class/infiniband/$RDMA_DEVICE/node_guid /sys/class/net/eth0/address /proc/sys/kernel/random/uuid >>identities
        """);
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=12 N=3', 'steps': [
          {'rdma': 'required', 'nodes': '${N}', 'run': 'touch /tmp/mine; echo $RDMA_NODES $RDMA_NODE_ADDRS; for n in $RDMA_NODES; do ssh -x -o BatchMode=yes $n bash each.sh; done; sort -u identities | wc -l'},
          {'rdma': 'required', 'nodes': 3, 'run': [
            'echo input | ssh node2 ssh node3 ssh node1 tr a-z A-Z',
            'ssh node2 `echo out; echo err >&2; exit 7` 2>err || echo $? $(cat err)',
            'ssh node4 true 2>/dev/null || echo $?',
            'head -c 1000000 /dev/zero | ssh node3 cat | wc -c',
            'for word in one three 5; do echo $word >file; ssh node2 cat file; ssh node3 `echo $RDMA_NODE >>file`; tail -n 1 file; done',
            'ssh node2 `nohup sleep 1000 >/dev/null 2>&1 &`']},
          {'rdma': 'required', 'nodes': 2, 'env': {'FI_UNIVERSE_SIZE': 5}, 'run': 'ssh node2 `pgrep -c sleep; echo $FI_UNIVERSE_SIZE $UCX_UD_VERBS_ETH_DGID_CHECK`'},
          {'run': 'cat file'},
          {'name': 'clients', 'rdma': 'required', 'nodes': 3, 'server': 'echo up; until [ -e node2 -a -e node3 ]; do sleep 0.1; done', 'ready': 'up', 'client': 'hostname; touch $RDMA_NODE'},
          {'name': 'by name', 'rdma': 'required', 'ready': 'rdma_listen', 'server': 'rping -s -d -C 1 -p $TEST_PORT', 'client': 'rping -c -C 1 -a $HOSTNAME -p $TEST_PORT'},
          {'name': 'alone', 'rdma': 'required', 'nodes': 2, 'run': 'ibv_rc_pingpong -g $RDMA_GID_INDEX -n 5 & until ibv_rc_pingpong -g $RDMA_GID_INDEX -n 5 localhost; do sleep 0.1; done; wait $!'}]
        """);
    Ran ran = project.run().exits(0).leftNoContainer();

    assertThat(ran.log(0).lines())
        .containsExactly(
            "node1 node2 node3 192.0.2.1 192.0.2.2 192.0.2.3",
            "node1 1 active_mtu: 4096 (5) node1 192.0.2.1 192.0.2.1 192.0.2.2 node2 node1 node2 node3 /tmp/mine",
            "node2 1 active_mtu: 4096 (5) node2 192.0.2.2 192.0.2.1 192.0.2.2 node2 node1 node2 node3",
            "node3 1 active_mtu: 4096 (5) node3 192.0.2.3 192.0.2.1 192.0.2.2 node2 node1 node2 node3",
            "9");
    assertThat(ran.log(1).lines())
        .containsExactly(
            "INPUT", "out", "7 err", "255", "1000000", "one", "node3", "three", "node3", "5",
            "node3");
    assertThat(ran.log(2)).isEqualTo("0\n5 n\n");
    assertThat(ran.results().at("/cells/0/steps/2/defaults").toString())
        .isEqualTo("{\"UCX_UD_VERBS_ETH_DGID_CHECK\":\"n\"}");
    assertThat(ran.log(3)).isEqualTo("5\nnode3\n");
    assertThat(ran.file(ran.steps("/nodes/2/log").get(4))).isEqualTo("node3\n");
    assertThat(ran.stderr()).contains("the step \"alone\" sent no packet between its nodes");
    assertThat(ran.stdout()).contains("no packets between nodes in 1 step");
  }

  @Test
  void aFailureOnAnyNodeIsTheStepsAndAHangExplainsItself() {
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=12', 'steps': [
          {'name': 'own address', 'nodes': 2, %1$s, 'client': 'rping -c -C 5 -a $RDMA_NODE_ADDR -p $TEST_PORT'},
          {'when': 'always', 'nodes': 2, 'min_packets': 100000, %1$s, 'client': 'rping -c -C 5 -a $RDMA_ADDR -p $TEST_PORT'},
          {'when': 'always', 'rdma': 'required', 'nodes': 3, 'server': 'echo up', 'ready': 'up', 'client': 'test $RDMA_NODE = node2'},
          {'when': 'always', 'rdma': 'required', 'nodes': 2, 'user': 'root', 'run': 'ssh node2 `echo a remark >/dev/kmsg`; false'},
          {'when': 'always', 'rdma': 'required', 'nodes': 2, 'timeout': '10s', 'run': 'ssh node2 ibv_rc_pingpong -g $RDMA_GID_INDEX'},
          {'when': 'always', 'rdma': 'required', 'nodes': 2, 'run': 'ssh node2 pgrep -c pingpong || true'}]
        """
            .formatted(RPING));
    Ran ran = project.run().exits(1).leftNoContainer();

    assertThat(ran.steps("/status"))
        .containsExactly("failed", "failed", "failed", "failed", "timeout", "passed");
    assertThat(ran.steps("/reason").get(0)).contains("client: exit code");
    assertThat(ran.steps("/reason").get(1))
        .matches("its devices sent \\d+ of the 100000 packets .*");
    assertThat(ran.steps("/reason").get(2)).contains("client on node3: exit code 1");
    assertThat(ran.file(ran.steps("/nodes/0/kernel_log").get(3)))
        .doesNotContain("a remark", "Linux version");
    assertThat(ran.file(ran.steps("/nodes/1/kernel_log").get(3))).contains("a remark");
    assertThat(ran.file(ran.steps("/hang_log").get(4)))
        .containsSubsequence(
            "== node1",
            "== node2",
            "ibv_rc_pingpong -g",
            "accept",
            "queue pairs:",
            "type RC state INIT");
    assertThat(ran.log(5)).isEqualTo("0\n");
    assertThat(ran.stdout()).contains("node2: 192.0.2.2, rxe0, ");
  }

  @Test
  @Tag("slow")
  void aFailureComesBackFromItsBundleAndAShellOpensOnEitherNode() {
    project.matrix(
        "'cells': 'OS=debian OS_VER=12', 'steps': {'rdma': 'required', 'nodes': 2, 'run': 'ssh node2 exit 3'}");
    Ran ran = project.run().exits(1);
    assertThat(project.reproduce(ran.bundle()).exits(1).stdout()).contains("The failure came back");

    assertThat(
            project
                .rdmatrix(
                    "shell", "--node", "node2", "--", "sh", "-c", "hostname; ssh node1 hostname")
                .exits(0)
                .stdout())
        .isEqualTo("node2\nnode1\n");
    assertThat(project.rdmatrix("shell", "--node", "node1", "--", "hostname").exits(0).stdout())
        .isEqualTo("node1\n");
    assertThat(project.rdmatrix("shell", "--node", "node3").exits(2).stderr())
        .contains("the nodes are node1");
  }

  @Test
  void aKernelsReportOutlivesALongLogAndTheCrashOfItsNode() {
    project.steps(
        """
        {'rdma': 'required', 'nodes': 2, 'user': 'root', 'ready': 'up', 'client': 'sleep 1; rdmatrix-fault crash node1',
         'server': 'for i in {1..4100}; do echo chatter >/dev/kmsg; done; echo WARNING: late >/dev/kmsg; echo up; sleep 1000'}
        """);
    Ran ran = project.run().exits(0);
    assertThat(ran.steps("/kernel_reports/0")).containsExactly("node1: WARNING: late");
    assertThat(ran.file(ran.steps("/nodes/0/kernel_log").get(0))).contains("after 4000 lines");
  }

  @Test
  void aServerThatHasFailedIsNotExcusedByTheCrashOfItsNode() {
    // The loop ignores SIGTERM, so the supervisor is still at work for 3 s.
    project.steps(
        """
        {'rdma': 'required', 'nodes': 2, 'ready': 'up', 'client': 'touch started; until [ -e ending ]; do sleep 0.1; done; rdmatrix-fault crash node1',
         'server': ['(trap `touch ending` TERM; echo up; while :; do sleep 0.1 || :; done) &', 'until [ -e started ]; do sleep 0.1; done', 'exit 7']}
        """);
    assertThat(project.run().exits(1).steps("/reason").get(0)).startsWith("server: exit code 7");
  }

  @Test
  void aLostNodeIsAnErrorThatNamesIt() {
    project.matrix(
        """
        'cells': 'OS=debian OS_VER=12', 'allow_failure': 'OS=debian',
        'steps': {'rdma': 'required', 'nodes': 2, 'user': 'root', 'timeout': '10m', 'run': 'ssh node2 `echo c >/proc/sysrq-trigger` & sleep 1000'}
        """);
    Ran ran = project.run().exits(3).leftNoContainer();
    assertThat(ran.steps("/reason").get(0)).startsWith("the Soft-RoCE guest node2 was lost");
    assertThat(ran.file(ran.steps("/kernel_log").get(0))).contains("Kernel panic");
  }

  @Test
  void twoCellsCannotReachEachOtherAndCtrlCEndsAllTheirNodes() {
    // Both have the same addresses. Only the first has a listener, and it outlives the other's
    // call.
    String port = "4000";
    project.write(
        "listen.py",
        "import socket\ns = socket.create_server(('', %s))\nprint('listening', flush=True)\nwhile True: s.accept()\n"
            .formatted(port));
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'ROLE': ['listens', 'calls']},
        'steps': {'rdma': 'required', 'nodes': 2, 'run': [
          'if [ $ROLE = listens ]; then python3 listen.py & fi',
          'while :; do if ssh node2 `: </dev/tcp/node1/%s` 2>/dev/null; then echo $ROLE reached; else echo $ROLE refused; fi; sleep 1; done']}
        """
            .formatted(port));
    Project.Running running =
        project
            .startRun("-v", "-j", "2")
            .awaitMessage("listens reached")
            .awaitMessage("calls refused");
    int before = Project.read(running.stderr()).split("calls re", -1).length;
    Ran ran =
        running
            .awaitMessage("calls re", before + 2)
            .signal("INT")
            .finish()
            .exits(130)
            .leftNoContainer();

    assertThat(ran.logs(0).get(1)).doesNotContain("reached");
    assertThat(ran.cells("/status")).containsOnly("cancelled");
  }

  @Test
  @Tag("slow")
  void twentyCellsOfTwoNodesTakeTurnsWithMemoryForThreeGuests() {
    // Guests may take 75% of the engine's memory, and use only what they touch.
    long mebibytes = (TestEngine.client().infoCmd().exec().getMemTotal() >> 20) * 22 / 100;
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'N': %s}, 'vm': {'memory': '%dm'},
        'steps': {'nodes': 2, %s, 'client': 'rping -c -V -C 5 -a $RDMA_ADDR -p $TEST_PORT'}
        """
            .formatted(IntStream.range(0, 20).boxed().toList(), mebibytes, RPING));
    Ran ran = project.run("-j", "4").exits(0).leftNoContainer();

    List<Instant> startsAndEnds =
        ran.results()
            .get("cells")
            .valueStream()
            .map(cell -> cell.at("/steps/0"))
            .sorted(Comparator.comparing(step -> Instant.parse(step.get("started").asText())))
            .flatMap(
                step -> {
                  Instant start = Instant.parse(step.get("started").asText());
                  return Stream.of(start, start.plusSeconds(step.get("seconds").asLong()));
                })
            .toList();
    assertThat(startsAndEnds).hasSize(40).isSorted();
  }

  @Test
  void guestsThatCanNeverFitAreAnErrorThatSaysByHowMuch() {
    project.matrix(
        "'cells': 'OS=debian OS_VER=12', 'vm': {'memory': '256g'}, 'steps': {'rdma': 'optional', 'nodes': 16, 'run': 'true'}");
    Ran ran = project.run().exits(3).leftNoContainer();
    assertThat(ran.steps("/reason").get(0))
        .matches("16 guests of 262144 MiB need \\d+ MiB more than .*");
  }

  @Test
  @Tag("slow")
  void aKilledQemuIsAnErrorThatNamesItsNode() {
    project.steps("{'rdma': 'required', 'nodes': 2, 'run': 'echo waiting$?; sleep 1000'}");
    Project.Running running = project.startRun("-v").awaitMessage("waiting0");
    String cell =
        TestEngine.containersOf(running.id()).stream()
            .filter(container -> container.getCommand().contains("container-init"))
            .findFirst()
            .orElseThrow()
            .getId();
    // The guests' processes are forked in the order of their nodes, and each is the parent of its
    // QEMU.
    project.shell(
        "DOCKER_HOST=%s docker exec -u 0 %s sh -c 'kill -KILL $(pgrep -P $(pgrep -n -x rdmatrix-guest))'"
            .formatted(TestEngine.address(), cell));
    Ran ran = running.finish().exits(3).leftNoContainer();
    assertThat(ran.steps("/reason").get(0))
        .isEqualTo("the Soft-RoCE guest node2 was lost: QEMU was killed by signal 9");
  }
}
