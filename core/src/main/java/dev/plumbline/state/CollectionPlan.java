package dev.plumbline.state;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.document.Limits;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A merge's {@code plan.json}: the winners that it reads, and where it writes. */
public record CollectionPlan(
    Identifier collectionId,
    RunId runId,
    Timestamp createdAt,
    ArtifactReference resolvedPlan,
    AbsolutePath hostDestination,
    long numPartitions,
    AbsolutePath pythonExecutable,
    List<Input> plannedShards,
    @Nullable String packageVersion,
    @Nullable ArtifactReference runtimeBundle) {

  /** One shard's winner. */
  public record Input(ShardId shardId, ArtifactReference winnerManifest) {
    static final Shape<Input> SHAPE =
        Shapes.object(f ->
            new Input(
                f.key("shard_id", ShardId.SHAPE, Input::shardId).required(),
                f.key("winner_manifest", ArtifactReference.SHAPE, Input::winnerManifest)
                    .required()));
  }

  private static final Shape<List<Input>> INPUTS = Shapes.nonEmptyList(Input.SHAPE);

  /** A merge plan lists every shard, so it may be as large as a run's plan. */
  public static final RecordFormat<CollectionPlan> FORMAT =
      new RecordFormat<>("merge plan", Limits.PLAN, CollectionPlan::declare, (_, _) -> {});

  private static CollectionPlan declare(Fields<CollectionPlan> f) {
    f.constant("overwrite", Shapes.BOOLEAN, "A merge never writes over data.");
    return new CollectionPlan(
        f.key("collection_id", Identifier.SHAPE, CollectionPlan::collectionId).required(),
        f.key("run_id", RunId.SHAPE, CollectionPlan::runId).required(),
        f.key("created_at", Timestamp.SHAPE, CollectionPlan::createdAt).required(),
        f.key("resolved_plan", ArtifactReference.SHAPE, CollectionPlan::resolvedPlan).required(),
        f.key("host_destination", AbsolutePath.SHAPE, CollectionPlan::hostDestination).required(),
        f.key("num_partitions", Shapes.LONG_COUNT, CollectionPlan::numPartitions).required(),
        f.key("python_executable", AbsolutePath.SHAPE, CollectionPlan::pythonExecutable).required(),
        f.key("planned_shards", INPUTS, CollectionPlan::plannedShards).required(),
        f.key("package_version", Format.STRING, CollectionPlan::packageVersion).orOmit(),
        f.key("runtime_bundle", ArtifactReference.SHAPE, CollectionPlan::runtimeBundle).orOmit());
  }
}
