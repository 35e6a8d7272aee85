package dev.plumbline.audit;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RetryPlan;
import dev.plumbline.state.RetryStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks each retry against the plan, and against the attempts that the retry lists. */
record RetryAudit(Inspector inspector, ResolvedPlan plan, List<ShardReport> shards) {
  void check(Recorded<RetryPlan> retry, @Nullable Recorded<RetryStatus> status) {
    boolean isCompleted = status != null && status.value().state() == RetryStatus.State.COMPLETED;
    Disagreements.About record = inspector.found().about(retry);
    List<RetryPlan.Attempt> attempts = retry.value().plannedShards();
    for (int i = 0; i < attempts.size(); i++) {
      RetryPlan.Attempt attempt = attempts.get(i);
      String at = "planned_shards/" + i;
      PlannedShard shard = plan.shard(attempt.shardId()).orElse(null);
      if (shard == null) {
        record.report(
            Code.JOURNAL,
            at + "/shard_id",
            "is {}, which the plan does not have",
            attempt.shardId());
        continue;
      }
      record.equal(
          Code.JOURNAL,
          at + "/array_task_index",
          attempt.arrayTaskIndex(),
          "the plan",
          (long) shard.arrayTaskIndex());
      // A missing attempt could be the attempt that superseded the winner.
      if (isCompleted && attempt.attemptOrdinal() > shards.get(shard.shardIndex()).lastAttempt) {
        record.report(
            Code.JOURNAL,
            at + "/attempt_id",
            "is {}, but {} has lost that attempt",
            attempt.attemptId(),
            attempt.shardId());
      }
    }
  }
}
