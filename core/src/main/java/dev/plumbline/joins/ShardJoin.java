package dev.plumbline.joins;

import static dev.plumbline.joins.PlanRules.PLAN;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RunManifest;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.text.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The run's shards are the plan's shards: all of them, no others, and in order. */
public final class ShardJoin {
  private ShardJoin() {}

  /** Shards are compared by position, as given. */
  public static Result<ShardSet> join(
      StoredPlan plan, Recorded<RunManifest> run, List<Recorded<ShardManifest>> shards) {
    Disagreements found = new Disagreements();
    List<PlannedShard> planned = plan.plan().shards();
    run(plan, run, found);
    if (shards.size() != planned.size()) {
      found
          .about(run)
          .report(
              Code.SHARD_SET,
              "shard_count",
              "needs the plan's {}, but the set has {}",
              Words.count(planned.size(), "shard"),
              shards.size());
    }
    for (int i = 0; i < Math.min(shards.size(), planned.size()); i++) {
      shard(plan, run.value(), planned.get(i), shards.get(i), found);
    }
    return found.result(() -> new ShardSet(plan));
  }

  static void run(StoredPlan plan, Recorded<RunManifest> recorded, Disagreements found) {
    RunManifest run = recorded.value();
    Disagreements.About record = found.about(recorded);
    PlanRules.runId(plan, run.runId(), record);
    PlanRules.reference(plan, run.resolvedPlan(), record);
    record.equal(
        Code.CONFIG_REFERENCE,
        "authored_config",
        run.authoredConfig(),
        PLAN,
        plan.plan().authoredConfig());
    record.equal(
        Code.SHARD_COUNT,
        "shard_count",
        run.shardCount(),
        PLAN,
        (long) plan.plan().shards().size());
  }

  static void shard(
      StoredPlan plan,
      @Nullable RunManifest run,
      PlannedShard planned,
      Recorded<ShardManifest> recorded,
      Disagreements found) {
    ShardManifest shard = recorded.value();
    Disagreements.About record = found.about(recorded);
    PlanRules.runId(plan, shard.runId(), record);
    record.equal(Code.SHARD_ID, "shard_id", shard.shardId(), PLAN, planned.shardId());
    record.equal(
        Code.SHARD_INDEX, "shard_index", shard.shardIndex(), PLAN, (long) planned.shardIndex());
    record.equal(
        Code.SHARD_RANGE, "record_range", shard.recordRange(), PLAN, planned.recordRange());
    record.equal(
        Code.SHARD_PARTITION,
        "input_partition",
        shard.inputPartition(),
        PLAN,
        planned.inputPartition());
    record.equal(
        Code.SHARD_WORKSPACE,
        "resume_workspace/path",
        shard.resumeWorkspace().path(),
        PLAN,
        planned.resumeWorkspace().path());
    if (run != null) {
      record.notBefore(
          Code.SHARD_TIME, "created_at", shard.createdAt(), "the run was created", run.createdAt());
    }
  }
}
