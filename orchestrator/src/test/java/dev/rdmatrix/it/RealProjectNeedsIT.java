package dev.rdmatrix.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** What the real projects in examples/ rest on, without their long builds. */
class RealProjectNeedsIT extends ProjectTest {
  @Test
  void sshRunsCommandsInTheCellAndRefusesOtherHosts() {
    project
        .write(
            "suite",
            """
        ssh -n -o StrictHostKeyChecking=no -oBatchMode=yes -p 22 me@$RDMA_ADDR -q echo '$RDMA_DEVICE' '|' tr a-z A-Z
        echo piped | ssh -- localhost cat
        echo dropped | ssh -n $HOSTNAME cat
        ssh 127.0.0.1 exit 7 || echo $?
        ssh node2 true || echo $?
        ssh -L 1:a:2 localhost true || echo $?
        """)
        .steps(
            "{'rdma': 'required', 'ssh': true, 'run': 'bash -e suite 2>/dev/null'}, {'run': '! command -v ssh'}");
    assertThat(project.run().exits(0).log(0)).isEqualTo("RXE0\npiped\n7\n255\n255\n");
  }

  @Test
  void theGuestsInterfaceSaysThatItIsUp() {
    assertThat(
            project
                .steps("{'rdma': 'required', 'run': 'cat /sys/class/net/eth0/operstate'}")
                .run()
                .exits(0)
                .log(0))
        .isEqualTo("up\n");
  }

  @Test
  void flagsComeInGroupsAndARequirementHoldsOnlyWhereItsConditionDoes() {
    project.matrix(
        """
        'matrix': {'OS': 'debian', 'OS_VER': 12, 'EFA': ['yes', 'no'], 'LINK': ['dl', 'yes']},
        'options': {'EFA': {'on': {'LIB': '--efa=${LINK}', 'TESTS': '--efa'}, 'off': {'LIB': '--efa=no'}}, 'PLAIN': {'on': '-p'}},
        'steps': {'run': 'echo [$OPTION_FLAGS] [$OPTION_FLAGS_LIB] [${OPTION_FLAGS_TESTS?}]; echo dl=efa; echo yes=tcp',
          'results': {'format': 'summary', 'pattern': '^(\\\\w+)=(.*)', 'require': [{'yes': 'tcp'}, {'if': 'EFA=1', '${LINK}': 'efa'}]}}""");
    Ran ran = project.run().exits(1);
    assertThat(ran.logs(0).stream().map(log -> log.lines().findFirst().orElseThrow()))
        .containsExactly(
            "[-p] [--efa=dl] [--efa]",
            "[-p] [--efa=yes] [--efa]",
            "[-p] [--efa=no] []",
            "[-p] [--efa=no] []");
    assertThat(ran.cells("/status")).containsExactly("passed", "failed", "passed", "passed");
    assertThat(ran.cells("/reason").get(1)).contains("efa is required");
  }
}
