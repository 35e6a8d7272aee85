package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** A deployment's whole nodes, or its part of a node that it shares. */
public record Resources(
    int nodes,
    @Nullable Identifier sharedNode,
    @Nullable Integer gpusPerNode,
    @Nullable Integer gpuStartIndex) {

  static final Shape<Resources> SHAPE = Shapes.object(Resources::declare);

  private static Resources declare(Fields<Resources> f) {
    f.refuse(
        "gpus",
        "remove it: a deployment has all the GPUs of its nodes, unless it gives `shared_node` and `gpus_per_node`");
    return new Resources(
        f.key("nodes", Shapes.COUNT, Resources::nodes)
            .doc("Whole nodes, with all their GPUs.")
            .orElse(1),
        f.key("shared_node", Identifier.SHAPE, Resources::sharedNode)
            .doc("Deployments that give the same name share one node.")
            .orOmit(),
        f.key("gpus_per_node", Shapes.COUNT, Resources::gpusPerNode)
            .doc("The number of GPUs that the deployment uses on the shared node.")
            .orOmit(),
        f.key("gpu_start_index", Shapes.INDEX, Resources::gpuStartIndex)
            .doc(
                "The index of its first GPU on the shared node. Default: the next after the highest index in use.")
            .orOmit());
  }
}
