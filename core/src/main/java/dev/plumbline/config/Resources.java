package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** A deployment's nodes, or its part of them. */
public record Resources(
    int nodes,
    @Nullable Identifier pool,
    @Nullable Identifier sharedNode,
    @Nullable Integer gpusPerNode,
    @Nullable Integer gpuStartIndex) {

  static final Shape<Resources> SHAPE = Shapes.object(Resources::declare);

  /** Whether the job needs only some of the GPUs of these nodes. */
  public boolean isPartOfNode() {
    return gpusPerNode != null && sharedNode == null;
  }

  private static Resources declare(Fields<Resources> f) {
    f.refuse("gpus", "write `gpus_per_node`, or remove it to use all the GPUs of the nodes");
    return new Resources(
        f.key("nodes", Shapes.COUNT, Resources::nodes).doc("The number of nodes.").orElse(1),
        f.key("pool", Identifier.SHAPE, Resources::pool)
            .doc(
                "Deployments that give the same name share their nodes, and each job moves the GPUs to the model that has work.")
            .orOmit(),
        f.key("shared_node", Identifier.SHAPE, Resources::sharedNode)
            .doc("Deployments that give the same name share one node, each with GPUs of its own.")
            .orOmit(),
        f.key("gpus_per_node", Shapes.COUNT, Resources::gpusPerNode)
            .doc("The number of GPUs that the deployment uses on each node. Default: all.")
            .orOmit(),
        f.key("gpu_start_index", Shapes.INDEX, Resources::gpuStartIndex)
            .doc(
                "The index of its first GPU on the shared node. Default: the next after the highest index in use.")
            .orOmit());
  }
}
