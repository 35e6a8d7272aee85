package dev.plumbline.state;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shapes;

/** {@code run.json}, whose presence makes a run exist. */
public record RunManifest(
    RunId runId,
    Timestamp createdAt,
    ArtifactReference authoredConfig,
    ArtifactReference resolvedPlan,
    long shardCount) {
  public static final RecordFormat<RunManifest> FORMAT =
      RecordFormat.of("run", RunManifest::declare);

  private static RunManifest declare(Fields<RunManifest> f) {
    return new RunManifest(
        f.key("run_id", RunId.SHAPE, RunManifest::runId).required(),
        f.key("created_at", Timestamp.SHAPE, RunManifest::createdAt).required(),
        f.key("authored_config", ArtifactReference.SHAPE, RunManifest::authoredConfig).required(),
        f.key("resolved_plan", ArtifactReference.SHAPE, RunManifest::resolvedPlan).required(),
        f.key("shard_count", Shapes.LONG_COUNT, RunManifest::shardCount).required());
  }
}
