package dev.plumbline.plan;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.ResumeWorkspace;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** One job's share of the records. */
public record PlannedShard(
    ShardId shardId,
    int shardIndex,
    int arrayTaskIndex,
    RecordRange recordRange,
    ResumeWorkspace resumeWorkspace,
    @Nullable ArtifactReference inputPartition) {

  static final Shape<PlannedShard> SHAPE = Shapes.object(PlannedShard::declare);

  private static PlannedShard declare(Fields<PlannedShard> f) {
    return new PlannedShard(
        f.key("shard_id", ShardId.SHAPE, PlannedShard::shardId).required(),
        f.key("shard_index", Shapes.INDEX, PlannedShard::shardIndex).required(),
        f.key("array_task_index", Shapes.INDEX, PlannedShard::arrayTaskIndex).required(),
        f.key("record_range", RecordRange.SHAPE, PlannedShard::recordRange).required(),
        f.key("resume_workspace", ResumeWorkspace.SHAPE, PlannedShard::resumeWorkspace).required(),
        f.key("input_partition", ArtifactReference.SHAPE, PlannedShard::inputPartition)
            .doc("Null without a `seed_path`.")
            .orNull());
  }
}
