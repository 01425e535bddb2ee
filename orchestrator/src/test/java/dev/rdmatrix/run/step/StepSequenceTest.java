package dev.rdmatrix.run.step;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rdmatrix.config.Step;
import dev.rdmatrix.matrix.Cell;
import dev.rdmatrix.matrix.Variables;
import dev.rdmatrix.node.InMemoryNode.Reply;
import dev.rdmatrix.node.Node;
import dev.rdmatrix.problem.Cancelled;
import dev.rdmatrix.problem.Problem;
import dev.rdmatrix.rdma.DeviceAccess;
import dev.rdmatrix.record.Outcome;
import dev.rdmatrix.record.Status;
import dev.rdmatrix.record.StepRecord;
import dev.rdmatrix.redact.Secrets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StepSequenceTest extends InMemoryStepsTest {
  private List<String> statuses(String steps) {
    return run(steps).stream().map(step -> step.status().word()).toList();
  }

  @Test
  void afterAFailureOnlyTheStepsThatAskForItRun() {
    assertThat(
            statuses(
                "{'run': 'a', 'when': 'failure'}, {'run': 'false'}, {'run': 'b'}, {'run': 'c', 'when': 'failure'}, {'run': 'd', 'when': 'always'}"))
        .containsExactly("skipped", "failed", "skipped", "passed", "passed");
    assertThat(nodes.plain.scripts()).containsExactly("false", "c", "d");
    assertThat(outcome.reason()).isEqualTo("step 2: exit code 1");
  }

  @Test
  void aCellThatOnlyTidiedUpHasNotPassed() {
    run("{'run': 'a', 'if': 'OS=fedora'}, {'run': 'b', 'when': 'always'}");
    assertThat(outcome.status()).isEqualTo(Status.SKIPPED);
  }

  @Test
  void onlyTheLastAttemptExportsVariablesAndEachKeepsItsLog() {
    nodes.plain.behaviour =
        call -> {
          int number = nodes.plain.calls.size();
          return new Reply(
              "try " + number, "TRY_" + number + "=1", number < 3 ? "exit 1" : "exit 0");
        };
    StepRecord step = run("{'name': 't', 'run': 'a', 'retries': 5}, {'run': 'b'}").get(0);
    assertThat(outcome)
        .isEqualTo(Outcome.of(Status.FLAKY, "t: passed at attempt 3, after: exit code 1"));
    assertThat(folder.resolve(step.attempts().get(1).log()))
        .hasFileName("01-t.attempt2.log")
        .hasContent("try 2");
    assertThat(nodes.plain.calls.get(3).variables())
        .containsKey("TRY_3")
        .doesNotContainKeys("TRY_1", "TRY_2");
  }

  @Test
  void aPairThatFailsAndLosesItsGuestIsAnErrorAndIsNotTriedAgain() {
    nodes.whyLost = Optional.of("the guest panicked");
    StepRecord step =
        run("{'peers': '*', 'retries': 1, 'server': 'a', 'ready_timeout': '1ms', 'client': 'false'}")
            .get(0);
    assertThat(step.status()).isEqualTo(Status.ERROR);
    assertThat(nodes.history).containsOnlyOnce("start pair");
  }

  @Test
  void aStepWhoseRdmaCoreCannotBeLookedForKeepsItsLog() {
    StepRecord step = run("{'run': 'a', 'rdma_core': '${UNSET}'}").get(0);
    assertThat(step.status()).isEqualTo(Status.ERROR);
    assertThat(folder.resolve(step.log())).exists();
  }

  @Test
  void retriesEndInTheLastFailure() {
    assertThat(run("{'run': 'false', 'retries': 2}").get(0).attempts()).hasSize(2);
    assertThat(outcome.status()).isEqualTo(Status.FAILED);
  }

  @Test
  void aStepSeesItsNodesDeviceAndAFailedOneKeepsItsKernelLog() {
    List<StepRecord> steps =
        run(
            "{'run': 'a'}, {'run': 'b', 'rdma': 'required', 'if': 'RDMA_DEVICE=mlx5*'}, {'run': 'false', 'rdma': 'required'}");
    assertThat(steps).extracting(StepRecord::rdma).containsExactly("none", null, "vm");
    assertThat(nodes.plain.calls.get(0).variables()).doesNotContainKey("RDMA_DEVICE");
    assertThat(nodes.withDevice.calls)
        .singleElement()
        .satisfies(call -> assertThat(call.variables()).containsEntry("RDMA_ADDR", "192.0.2.1"));
    assertThat(folder.resolve(steps.get(2).kernelLog())).hasContent("rxe: bad packet");
  }

  @Test
  void withNoDeviceARequiredStepIsAnErrorEvenIfItsConditionAsksAboutTheDevice() {
    nodes.access = DeviceAccess.None.NOT_WANTED;
    assertThat(
            statuses(
                "{'run': 'a', 'rdma': 'optional'}, {'run': 'b', 'rdma': 'required', 'if': 'RDMA_DEVICE=rxe*'}"))
        .containsExactly("skipped", "error");
    assertThat(nodes.withDevice.calls).isEmpty();
  }

  @Test
  void aLostNodeIsAnErrorThatIsNotRetriedAndLaterStepsAreStillRecorded() {
    nodes.withDevice.behaviour =
        call -> {
          throw Problem.machinery("the guest was lost").withLog(folder.resolve("console.log"));
        };
    List<StepRecord> steps = run("{'run': 'a', 'rdma': 'required', 'retries': 3}, {'run': 'b'}");
    assertThat(steps).extracting(StepRecord::status).containsExactly(Status.ERROR, Status.SKIPPED);
    assertThat(steps.get(0).kernelLog()).isEqualTo("console.log");
    assertThat(nodes.withDevice.calls).hasSize(1);
  }

  @Test
  void afterAStopNothingElseRuns() {
    nodes.plain.behaviour =
        call -> {
          throw new Cancelled();
        };
    List<String> statuses = statuses("{'run': 'a'}, {'run': 'b', 'when': 'always'}");
    assertThat(Thread.interrupted()).isTrue();
    assertThat(statuses).containsExactly("cancelled", "skipped");
  }

  @Test
  void aStepThatWaitsForItsNodesOrItsLockLeavesItsCoresToTheOthers() {
    List<Integer> offered = new ArrayList<>();
    nodes.whileWaiting = () -> offered.add(admission.coresFor(Step.forShell()));
    run("{'run': 'a', 'lock': 'switch'}, {'run': 'b', 'exclusive': true}");
    assertThat(offered).containsExactly(8, 8, 8);
    assertThat(nodes.plain.calls)
        .extracting(call -> call.variables().get("JOBS"))
        .containsExactly("4", "8");
  }

  @Test
  void aShellOpensOnceOnTheNodeOfTheFirstFailure() {
    List<Node> opened = new ArrayList<>();
    shell =
        Optional.of(
            new StepShell() {
              @Override
              public boolean replacesLastStep() {
                return false;
              }

              @Override
              public boolean asRoot() {
                return false;
              }

              @Override
              public void open(Cell cell, Step step, List<StepNode> placed, Secrets secrets) {
                opened.add(placed.get(0).node());
                throw Problem.machinery("no terminal");
              }
            });
    assertThat(statuses("{'run': 'false', 'rdma': 'required'}, {'run': 'false', 'when': 'always'}"))
        .containsExactly("failed", "failed");
    assertThat(opened).containsExactly(nodes.withDevice);
  }

  @Test
  void conditionsAndScriptsSeeWhatTheDeviceCanDo() {
    List<StepRecord> steps =
        run(
            """
            {'rdma': 'required', 'if': 'RDMA_DEVICE_HAS_ODP=1', 'run': 'odp'},
            {'rdma': 'required', 'if': 'RDMA_DEVICE_HAS_ATOMIC_WRITE=yes RDMA_KERNEL_VER>=6.2', 'run': 'write'}
            """);
    assertThat(steps.get(0).reason())
        .isEqualTo(
            "its condition does not hold: RDMA_DEVICE_HAS_ODP=1; the device has RDMA_DEVICE_HAS_ODP=0");
    assertThat(nodes.withDevice.scripts()).containsExactly("write");
    assertThat(nodes.withDevice.calls.get(0).variables())
        .containsKeys(Variables.CAPABILITIES.toArray(String[]::new))
        .containsAllEntriesOf(
            Map.of(
                "RDMA_KERNEL_VER",
                "6.12.9",
                "RDMA_TRANSPORT",
                "roce",
                "RDMA_DEVICE_HAS_FLUSH",
                "0"));
  }

  @Test
  void aMissingDeviceIsNoReasonToSkipAStepThatTestsACapability() {
    nodes.access = DeviceAccess.None.NOT_WANTED;
    assertThat(
            run("{'rdma': 'required', 'if': 'RDMA_DEVICE_HAS_ODP=1', 'run': 'odp'}")
                .get(0)
                .status())
        .isEqualTo(Status.ERROR);
  }

  @Test
  void aCapabilitysNameStaysTheFilesOwnWhereItDeclaresIt() {
    run(
        "'RDMA_TRANSPORT': 'rc'",
        "{'if': 'RDMA_TRANSPORT=rc', 'run': 'plain'}, {'rdma': 'required', 'if': 'RDMA_TRANSPORT=rc', 'run': 'own'}");
    assertThat(nodes.plain.scripts()).containsExactly("plain");
    assertThat(nodes.withDevice.calls.get(0).variables()).containsEntry("RDMA_TRANSPORT", "rc");
    assertThatThrownBy(() -> run("{'if': 'RDMA_TRANSPORT=roce', 'run': 'plain'}"))
        .hasMessageContaining("RDMA_TRANSPORT is not known yet");
  }

  @Test
  void theKernelsReportsOfItsOwnFaultsAreKeptWithAStepThatPasses() {
    nodes.withDevice.kernelLog =
        Optional.of(
            """
            [    3.100000] rxe0: a WARNING: in the middle is none
            [    3.200000] WARNING: CPU: 1 PID: 9 at rxe_pool.c:116
            [   13.300000] BUG: KFENCE: use-after-free read in rxe_requester
            """);
    assertThat(run("{'rdma': 'required', 'run': 'true'}").get(0).kernelReports())
        .containsExactly(
            "WARNING: CPU: 1 PID: 9 at rxe_pool.c:116",
            "BUG: KFENCE: use-after-free read in rxe_requester");
  }

  @ParameterizedTest
  @CsvSource({"30, false, true", "1, false, false", "30, true, false"})
  void aFailureAfterALongWaitForAProcessorSaysSo(int waited, String script, boolean said) {
    nodes.withDevice.processorWait = Optional.of(Duration.ofSeconds(waited));
    StepRecord step = run("{'rdma': 'required', 'run': '" + script + "'}").get(0);
    assertThat(step.processorWait()).isEqualTo(waited);
    assertThat(String.valueOf(step.hint()).startsWith("its guest waited 30 of the step's"))
        .isEqualTo(said);
  }

  private static final String EACH =
      "{'name': 't', 'each': {'A': ['x', 'y'], 'B': [1, 2]}, 'if': ['A=x', 'B=1'], 'cwd': '${A}', 'run': 't'}";

  @Test
  void oneValueOfEachFailsAloneAndAfterLooksOnlyAtTheStepsThatItNames() {
    nodes.plain.behaviour =
        call ->
            new Reply(
                "",
                "",
                "x1".equals(call.variables().get("A") + call.variables().get("B"))
                    ? "exit 1"
                    : "exit 0");

    List<StepRecord> steps =
        run(
            "{'name': 'build', 'run': 'b'}, "
                + EACH
                + """
      , {'name': 'plain', 'run': 'a'}, {'name': 'free', 'after': 'build', 'run': 'a'}, {'name': 'all', 'after': 't', 'run': 'a'},
      {'name': 'one', 'after': ['t (x, 2)', 'free'], 'run': 'a'}, {'name': 'unrun', 'after': 't (y, 2)', 'run': 'a'}, {'name': 'any', 'after': [], 'run': 'a'}""");

    assertThat(steps.stream().map(step -> step.name() + " " + step.status().word()))
        .containsExactly(
            "build passed",
            "t (x, 1) failed",
            "t (x, 2) passed",
            "t (y, 1) passed",
            "t (y, 2) skipped",
            "plain skipped",
            "free passed",
            "all skipped",
            "one passed",
            "unrun skipped",
            "any passed");
    assertThat(nodes.plain.calls.get(4).variables()).doesNotContainKey("A");
    assertThat(outcome.reason()).isEqualTo("t (x, 1): exit code 1");
  }

  @Test
  void aFailedBuildSkipsEveryValueAndAValueThatItsConditionSkipsHoldsNothingUp() {
    assertThat(statuses("{'run': 'false'}, " + EACH))
        .containsExactly("failed", "skipped", "skipped", "skipped", "skipped");
    assertThat(statuses(EACH + ", {'after': 't', 'run': 'a'}")).endsWith("skipped", "passed");
  }
}
