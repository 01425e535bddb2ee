package dev.rdmatrix.run.step;

import dev.rdmatrix.concurrent.ExclusivityLock;
import dev.rdmatrix.event.Events;
import dev.rdmatrix.matrix.Variables;
import dev.rdmatrix.node.InMemoryNodes;
import dev.rdmatrix.plan.CellPlan;
import dev.rdmatrix.plan.Plans;
import dev.rdmatrix.record.Outcome;
import dev.rdmatrix.record.RunFolder;
import dev.rdmatrix.record.StepRecord;
import dev.rdmatrix.redact.Redaction;
import dev.rdmatrix.redact.Secrets;
import dev.rdmatrix.run.schedule.CoreShares;
import dev.rdmatrix.run.schedule.StepAdmission;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;

/** Runs steps on nodes that are in memory. */
abstract class InMemoryStepsTest {
  @TempDir Path folder;
  final InMemoryNodes nodes = new InMemoryNodes();
  private final CoreShares cores = new CoreShares(8, () -> 2);
  final StepAdmission admission = new StepAdmission(new ExclusivityLock(), cores);
  Optional<StepShell> shell = Optional.empty();
  Outcome outcome;

  List<StepRecord> run(String steps) {
    return run("", steps);
  }

  List<StepRecord> run(String env, String steps) {
    CellPlan plan = Plans.of(folder, "'env': {" + env + "}, 'steps': [" + steps + "]");
    var variables = new HashMap<>(plan.variables());
    variables.put(Variables.TEST_PORT, "20000");
    var files = new CellFiles(new RunFolder(folder), "c", 1, Redaction.of(List.of(), Secrets.NONE));
    try (var events = new Events(List.of());
        var exchange = new PeerExchange(List.of(plan), (awaited, wait) -> wait.run())) {
      StepHistory history =
          new StepSequence.Factory(
                  admission, new KnownFailureUsage(), shell, exchange, true, events)
              .of(plan, nodes, Map.of(), files)
              .run(StepHistory.start(variables, false));
      outcome = history.outcome(plan.steps());
      return history.steps();
    }
  }
}
