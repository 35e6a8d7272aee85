package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.ResumeWorkspace;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** {@code shard.json}: a shard as it was submitted. */
public record ShardManifest(
    RunId runId,
    ShardId shardId,
    Timestamp createdAt,
    long shardIndex,
    RecordRange recordRange,
    ResumeWorkspace resumeWorkspace,
    @Nullable ArtifactReference inputPartition) {

  public static final RecordFormat<ShardManifest> FORMAT =
      new RecordFormat<>("shard", ShardManifest::declare, ShardManifest::check);

  private static ShardManifest declare(Fields<ShardManifest> f) {
    return new ShardManifest(
        f.key("run_id", RunId.SHAPE, ShardManifest::runId).required(),
        f.key("shard_id", ShardId.SHAPE, ShardManifest::shardId).required(),
        f.key("created_at", Timestamp.SHAPE, ShardManifest::createdAt).required(),
        f.key("shard_index", Shapes.LONG_INDEX, ShardManifest::shardIndex).required(),
        f.key("record_range", RecordRange.SHAPE, ShardManifest::recordRange).required(),
        f.key("resume_workspace", ResumeWorkspace.SHAPE, ShardManifest::resumeWorkspace).required(),
        f.key("input_partition", ArtifactReference.SHAPE, ShardManifest::inputPartition).orNull());
  }

  private void check(Disagreements.About self) {
    self.require(
        recordRange.length() > 0,
        Code.RANGE_BOUNDS,
        "record_range",
        recordRange,
        "a range that starts below its end");
  }
}
