package dev.plumbline.config;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The size of one replica of a model. */
public record Topology(int tensorParallel, int nodesPerReplica) {
  static final Shape<Topology> SHAPE = Shapes.object(Topology::declare);

  private static Topology declare(Fields<Topology> f) {
    f.refuse("pipeline_parallel", "write `nodes_per_replica`: each node is one pipeline stage");
    return new Topology(
        f.key("tensor_parallel", Shapes.COUNT, Topology::tensorParallel)
            .doc("Its GPUs on each of its nodes.")
            .orElse(1),
        f.key("nodes_per_replica", Shapes.COUNT, Topology::nodesPerReplica)
            .doc("Its nodes, each a pipeline stage.")
            .orElse(1));
  }
}
