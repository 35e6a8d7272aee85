package dev.plumbline.plan;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** How a deployment's nodes form groups, and each group's GPUs form replicas side by side. */
public record ResolvedTopology(
    int tensorParallel,
    int nodesPerReplica,
    int pipelineParallel,
    int nodeGroupCount,
    int replicasPerNodeGroup,
    int replicaCount,
    long gpusPerReplica) {

  static final Shape<ResolvedTopology> SHAPE = Shapes.object(ResolvedTopology::declare);

  private static ResolvedTopology declare(Fields<ResolvedTopology> f) {
    return new ResolvedTopology(
        f.key("tensor_parallel", Shapes.COUNT, ResolvedTopology::tensorParallel).required(),
        f.key("nodes_per_replica", Shapes.COUNT, ResolvedTopology::nodesPerReplica).required(),
        f.key("pipeline_parallel", Shapes.COUNT, ResolvedTopology::pipelineParallel).required(),
        f.key("node_group_count", Shapes.COUNT, ResolvedTopology::nodeGroupCount).required(),
        f.key("replicas_per_node_group", Shapes.COUNT, ResolvedTopology::replicasPerNodeGroup)
            .required(),
        f.key("replica_count", Shapes.COUNT, ResolvedTopology::replicaCount).required(),
        f.key("gpus_per_replica", Shapes.LONG_INDEX, ResolvedTopology::gpusPerReplica).required());
  }
}
