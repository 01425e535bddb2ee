package dev.rdmatrix.run.step;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rdmatrix.node.InMemoryNode.Reply;
import dev.rdmatrix.node.Node;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.record.Status;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What makes one step green or red. */
class StepVerdictTest extends InMemoryStepsTest {
  private static final String KNOWN =
      "<testsuite><testcase name='odp'><failure/></testcase></testsuite>\n";

  private Status statusOf(String settings) {
    return run("{" + settings + "}").get(0).status();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'must_print': 'ok'   | ok   |      | exit 0     | PASSED
          'must_print': 'ok'   | fine |      | exit 0     | FAILED
          'must_print': 'ok'   | ok   |      | exit 2     | FAILED
          'fail_on': 'BAD'     | fine |      | exit 0     | PASSED
          'fail_on': 'BAD'     | BAD  |      | exit 0     | FAILED
          'fail_on': 'BAD'     | BAD  |      | timeout 0  | TIMEOUT
          'timeout': '1s'      | ok   |      | signal 139 | FAILED
          'timeout': '1s'      | ok   |      | stopped 0  | FAILED
          'timeout': '1s'      | ok   | oops | exit 0     | FAILED
          'cwd': '${UNSET}'    | ok   |      | exit 0     | ERROR
          'results': {'format': 'junit'} | <testsuite><testcase name="a"/></testsuite> | | exit 0 | PASSED
          'results': {'format': 'junit'} | nothing | | exit 0 | FAILED
          """)
  void aStepIsJudgedByItsEndItsOutputAndItsExports(
      String setting, String output, String exported, String ending, Status status) {
    nodes.plain.behaviour = call -> new Reply(output, Objects.toString(exported, ""), ending);
    assertThat(run("{'run': 'a', " + setting + "}").get(0).status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({"99, FAILED", "100, PASSED"})
  void tooFewPacketsFailAStep(long sent, Status status) {
    nodes.withDevice.packets = Optional.of(new Node.Packets(sent, 0));
    assertThat(run("{'run': 'a', 'rdma': 'required', 'min_packets': 100}").get(0).status())
        .isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "exit 1, '', end, '', PASSED",
    "exit 123, '', end, '', PASSED",
    "exit 124, '', end, '', FAILED",
    "signal 6, '', end, '', FAILED",
    "timeout 0, '', end, '', TIMEOUT",
    "exit 1, Aborted, end, '', FAILED",
    "exit 1, '', the script stopped before: make, '', FAILED",
    "crash server; exit 1, '', end, '', FAILED",
    "out-of-memory; exit 1, '', end, '', FAILED",
    "exit 1, '', end, OS=fedora, FAILED"
  })
  void aKnownFailureExcusesOnlyAnOrdinaryExit(
      String ending, String lastLine, String watched, String condition, Status status) {
    nodes.plain.behaviour =
        call -> new Reply(KNOWN + lastLine, "\nRDMATRIX_WATCH=" + watched + "\n", ending);
    String only = condition.isEmpty() ? "" : ", 'if': '" + condition + "'";
    assertThat(
            statusOf(
                "'run': 'a', 'results': {'format': 'junit'}, 'known_failures': {'test': 'odp', 'reason': 'none'"
                    + only
                    + "}"))
        .isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "exit 0, exit 0, false, PASSED",
    "exit 1, exit 0, false, FAILED",
    "exit 0, exit 1, false, FAILED",
    "exit 0, timeout 0, false, TIMEOUT",
    "signal 139, exit 0, false, FAILED",
    "stopped 0, exit 0, false, FAILED",
    "stopped 0, exit 0, true, PASSED",
    "stopped 1, exit 0, true, FAILED",
    "stopped 139, exit 0, true, FAILED",
    "off, exit 0, false, PASSED",
    "failed 7; off, exit 0, false, FAILED",
    "off, off, false, FAILED"
  })
  void bothAServerAndItsClientCount(
      String server, String client, boolean stopServer, Status status) {
    var clientEnded = new CompletableFuture<Boolean>();
    nodes.plain.behaviour =
        call -> {
          if (call.script().equals("server")) {
            clientEnded.join();
            return new Reply("", "", server);
          }
          clientEnded.complete(true);
          return new Reply("", "", client);
        };
    String settings =
        "'server': 'server', 'client': 'client', 'ready_timeout': '10ms', 'stop_server': %s, 'stop_timeout': '%s'";
    assertThat(
            statusOf(settings.formatted(stopServer, server.startsWith("stopped") ? "10ms" : "1m")))
        .isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({"exit 0, 1m, ended before the client started", "stopped 0, 10ms, was never ready"})
  void aServerThatIsNeverReadyFailsAndGetsNoClient(String server, String patience, String reason) {
    nodes.plain.behaviour =
        call -> new Reply("", "", call.script().equals("server") ? server : "exit 0");
    assertThat(
            statusOf(
                "'server': 'server', 'client': 'client', 'ready': 'up', 'stop_server': true, 'ready_timeout': '"
                    + patience
                    + "'"))
        .isEqualTo(Status.FAILED);
    assertThat(outcome.reason()).contains(reason);
    assertThat(nodes.plain.scripts()).containsExactly("server");
  }

  @Test
  void aFaultThatCouldNotBeMadeFailsAScriptThatIgnoresIt() {
    nodes.plain.behaviour = call -> new Reply("", "RDMATRIX_NO_WIRE=1\n", "exit 0");
    assertThat(statusOf("'run': 'rdmatrix-fault cut node1 || true'")).isEqualTo(Status.FAILED);
    assertThat(outcome.reason()).contains("rdmatrix-fault was called");
  }

  /** The second node only takes ssh's commands. */
  private Status statusOnTwoNodes(Reply script, String secondsEnding, String settings) {
    nodes.withDevice.behaviour =
        call ->
            call.script().contains("./suite") ? script : new Reply("listening\n", "", "stopped 0");
    nodes.second.behaviour = call -> new Reply("listening\n", "", secondsEnding);
    return statusOf("'run': './suite', 'rdma': 'required', 'nodes': 2, " + settings);
  }

  @ParameterizedTest
  @CsvSource({"70, PASSED", "71, FAILED"})
  void eachNodesPacketsCountOnce(int demanded, Status status) {
    nodes.withDevice.packets = Optional.of(new Node.Packets(60, 60));
    nodes.second.packets = Optional.of(new Node.Packets(10, 10));
    assertThat(statusOnTwoNodes(Reply.exit(0), "stopped 0", "'min_packets': " + demanded))
        .isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "stopped 0, PASSED",
    "crash server; stopped 0, FAILED",
    "out-of-memory; stopped 0, FAILED"
  })
  void aKnownFailureExcusesNoTroubleOnAnotherNode(String secondsEnding, Status status) {
    assertThat(
            statusOnTwoNodes(
                new Reply(KNOWN, "\nRDMATRIX_WATCH=end\n", "exit 1"),
                secondsEnding,
                "'results': {'format': 'junit'}, 'known_failures': {'test': 'odp', 'reason': 'none'}"))
        .isEqualTo(status);
  }

  @Test
  void aStepThatLeavesNoRdmaCoreWhereItPromisedOneFails() {
    assertThat(statusOf("'run': 'a', 'rdma_core': 'build'")).isEqualTo(Status.FAILED);
  }

  @Test
  void anArtifactThatWasCutOffSpoilsAPass() {
    nodes.plain.cutOff = Optional.of("log");
    assertThat(statusOf("'run': 'a', 'artifacts': 'log'")).isEqualTo(Status.ERROR);
  }

  /** a.xml is there from the start. */
  @ParameterizedTest
  @CsvSource({"a.xml b.xml, PASSED", "a.xml, FAILED", "b.xml, FAILED"})
  void theStepItselfMustWriteEachResultFile(String written, Status status) {
    String passing = "<testsuite><testcase name='%s'/></testsuite>";
    nodes.plain.files.put("a.xml", passing.formatted("old"));
    nodes.plain.behaviour =
        call -> {
          Stream.of(written.split(" ", -1))
              .forEach(name -> nodes.plain.files.put(name, passing.formatted(name)));
          return Reply.exit(0);
        };
    assertThat(statusOf("'run': 'a', 'results': {'format': 'junit', 'path': ['a.xml', 'b.xml']}"))
        .isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({"true, ERROR", "false, FAILED"})
  void lostFilesSpoilAPassAndHideNoFailure(String script, Status status) {
    nodes.plain.copyFault = Optional.of(Problem.machinery("the engine broke off"));
    assertThat(statusOf("'run': '" + script + "', 'artifacts': 'log'")).isEqualTo(status);
    assertThat(statusOf("'run': '" + script + "', 'coverage': {'format': 'lcov', 'path': 'a'}"))
        .isEqualTo(status);
  }

  @Test
  void missingCoverageFailsAStep() {
    assertThat(statusOf("'run': 'a', 'coverage': {'format': 'lcov', 'path': 'lcov.info'}"))
        .isEqualTo(Status.FAILED);
  }

  @Test
  void filesThatCannotComeBackFromANodeSpoilAPass() {
    nodes.plain.returnFault = Optional.of(Problem.machinery("the host broke off"));
    assertThat(statusOf("'run': 'a'")).isEqualTo(Status.ERROR);
  }
}
