package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A retry's {@code plan.json}: the attempts that one array of jobs is to make. */
public record RetryPlan(
    Identifier retryId,
    RunId runId,
    Timestamp createdAt,
    ArtifactReference resolvedPlan,
    ResumeMode effectiveResumeMode,
    List<Attempt> plannedShards) {

  /** The next attempt at one shard. */
  public record Attempt(
      ShardId shardId, AttemptId attemptId, long attemptOrdinal, long arrayTaskIndex) {
    static final Shape<Attempt> SHAPE =
        Shapes.object(f ->
            new Attempt(
                f.key("shard_id", ShardId.SHAPE, Attempt::shardId).required(),
                f.key("attempt_id", AttemptId.SHAPE, Attempt::attemptId).required(),
                f.key("attempt_ordinal", Shapes.LONG_COUNT, Attempt::attemptOrdinal).required(),
                f.key("array_task_index", Shapes.LONG_INDEX, Attempt::arrayTaskIndex).required()));
  }

  private static final Shape<List<Attempt>> ATTEMPTS = Shapes.nonEmptyList(Attempt.SHAPE);
  public static final RecordFormat<RetryPlan> FORMAT =
      new RecordFormat<>("retry plan", RetryPlan::declare, RetryPlan::check);

  private static RetryPlan declare(Fields<RetryPlan> f) {
    return new RetryPlan(
        f.key("retry_id", Identifier.SHAPE, RetryPlan::retryId).required(),
        f.key("run_id", RunId.SHAPE, RetryPlan::runId).required(),
        f.key("created_at", Timestamp.SHAPE, RetryPlan::createdAt).required(),
        f.key("resolved_plan", ArtifactReference.SHAPE, RetryPlan::resolvedPlan).required(),
        f.key("effective_resume_mode", ResumeMode.DECIDED, RetryPlan::effectiveResumeMode)
            .required(),
        f.key("planned_shards", ATTEMPTS, RetryPlan::plannedShards).required());
  }

  private void check(Disagreements.About self) {
    Set<ShardId> shards = new HashSet<>();
    long previous = -1;
    for (int i = 0; i < plannedShards.size(); i++) {
      Attempt next = plannedShards.get(i);
      String at = "planned_shards/" + i;
      self.require(
          shards.add(next.shardId),
          Code.JOURNAL,
          at + "/shard_id",
          next.shardId,
          "unlike the others");
      self.require(
          next.arrayTaskIndex > previous,
          Code.JOURNAL,
          at + "/array_task_index",
          next.arrayTaskIndex,
          "above the {} before it",
          previous);
      self.equal(
          Code.JOURNAL,
          at + "/attempt_id",
          next.attemptId,
          "its ordinal",
          AttemptId.of(next.attemptOrdinal));
      previous = next.arrayTaskIndex;
    }
  }
}
