package dev.plumbline.runner.stages;

import dev.plumbline.contracts.RunId;
import dev.plumbline.history.Totals;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.Workflow;
import dev.plumbline.state.CollectionResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What one stage has done so far. {@code result} is present once its dataset is merged. */
public record StageFacts(
    Workflow.Step step, RunSnapshot snapshot, Totals totals, Optional<CollectionResult> result) {
  /** For each stage that has begun. */
  public static List<StageFacts> of(WorkflowSession workflow, List<RunId> runs)
      throws RunnerException {
    List<StageFacts> all = new ArrayList<>();
    for (RunId run : runs) {
      RunSession session = workflow.session(run, null);
      RunSnapshot snapshot = session.readRecords();
      all.add(
          new StageFacts(
              workflow.workflow().stages().get(all.size()),
              snapshot,
              Totals.of(session.history(snapshot)),
              snapshot.state() == RunState.SUCCEEDED ? session.result() : Optional.empty()));
    }
    return all;
  }

  public long rows() {
    return result.map(CollectionResult::actualRecords).orElseGet(() -> Status.of(snapshot).rows());
  }
}
