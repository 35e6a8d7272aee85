package dev.plumbline.joins;

import dev.plumbline.contracts.AttemptId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.Recorded;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Optional;

/**
 * Checks that an attempt belongs to a planned shard, runs as that shard's array task, and has the
 * correct id.
 */
public final class AttemptJoin {
  private AttemptJoin() {}

  /** Returns the attempt's planned shard. The plan does not show which ordinal is next. */
  public static Result<PlannedShard> join(StoredPlan plan, Recorded<AttemptManifest> attempt) {
    Disagreements found = new Disagreements();
    Optional<PlannedShard> shard = submitted(plan, attempt, found);
    return found.result(shard::orElseThrow);
  }

  /** Also checks that the attempt's ordinal fits in sequence with the shard's other attempts. */
  public static Result<PlannedShard> join(
      StoredPlan plan, Recorded<AttemptManifest> attempt, List<Recorded<AttemptManifest>> others) {
    Disagreements found = new Disagreements();
    Optional<PlannedShard> shard = submitted(plan, attempt, found);
    var _ = AttemptSequence.among(plan, attempt, others, found);
    return found.result(shard::orElseThrow);
  }

  static Optional<PlannedShard> submitted(
      StoredPlan plan, Recorded<AttemptManifest> attempt, Disagreements found) {
    AttemptManifest.State state = attempt.value().state();
    found
        .about(attempt)
        .require(
            state != AttemptManifest.State.CREATED,
            Code.ATTEMPT_SUBMITTED,
            "state",
            state,
            "submitted or later");
    return inAnyState(plan, attempt, found);
  }

  static Optional<PlannedShard> inAnyState(
      StoredPlan plan, Recorded<AttemptManifest> recorded, Disagreements found) {
    AttemptManifest attempt = recorded.value();
    AttemptKey key = attempt.key();
    Disagreements.About record = found.about(recorded);
    PlanRules.runId(plan, key.runId(), record);
    PlanRules.reference(plan, attempt.resolvedPlan(), record);
    record.equal(
        Code.ATTEMPT_ID,
        "attempt_id",
        key.attemptId(),
        "ordinal " + attempt.attemptOrdinal(),
        AttemptId.of(attempt.attemptOrdinal()));
    if (attempt.candidateOutput() != null) {
      record.equal(
          Code.ATTEMPT_OUTPUT_PATH,
          "candidate_output/path",
          attempt.candidateOutput().path(),
          "this attempt",
          plan.folder().candidate(key.shardId(), key.attemptId()));
    }
    Optional<PlannedShard> shard = plan.plan().shard(key.shardId());
    record.require(
        shard.isPresent(),
        Code.ATTEMPT_SHARD,
        "shard_id",
        key.shardId(),
        "one of the plan's {}",
        Words.count(plan.plan().shards().size(), "shard"));
    if (shard.isPresent() && attempt.scheduler() != null) {
      record.equal(
          Code.ATTEMPT_TASK,
          "scheduler/array_task_id",
          attempt.scheduler().arrayTaskId(),
          PlanRules.PLAN,
          (long) shard.get().arrayTaskIndex());
    }
    return shard;
  }
}
