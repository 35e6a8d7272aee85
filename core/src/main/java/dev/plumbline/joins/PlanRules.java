package dev.plumbline.joins;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.Disagreements;

/** The rules that all joins share. */
final class PlanRules {
  static final String PLAN = "the plan";

  private PlanRules() {}

  static void runId(StoredPlan plan, RunId found, Disagreements.About record) {
    record.equal(Code.RUN_ID, "run_id", found, PLAN, plan.plan().runId());
  }

  static void reference(StoredPlan plan, ArtifactReference found, Disagreements.About record) {
    record.cites(Code.PLAN_REFERENCE, "resolved_plan", found, PLAN, plan.reference());
  }

  /** Checks that an attempt's record belongs to this run and to exactly that attempt. */
  static void sameAttempt(
      StoredPlan plan, AttemptKey attempt, AttemptKey found, Disagreements.About record) {
    runId(plan, found.runId(), record);
    record.equal(Code.SAME_ATTEMPT, "shard_id", found.shardId(), "the attempt", attempt.shardId());
    record.equal(
        Code.SAME_ATTEMPT, "attempt_id", found.attemptId(), "the attempt", attempt.attemptId());
  }
}
