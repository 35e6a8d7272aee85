package dev.plumbline.config;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.stream.IntStream;

/** The size of one replica of a model. */
public record Topology(TensorParallel tensorParallel, int nodesPerReplica) {
  private static final int LARGEST_DIVISOR = 1024;
  static final Shape<Topology> SHAPE = Shapes.object(Topology::declare);

  /** The size that is written, or else the one that the compiler has chosen. */
  public int tensorParallelOr(int chosen) {
    return tensorParallel instanceof TensorParallel.Size size ? size.gpus() : chosen;
  }

  /** The sizes of the equal groups that this many GPUs, nodes or replicas can form. */
  public static List<Integer> divisors(int number) {
    return IntStream.rangeClosed(1, Math.min(number, LARGEST_DIVISOR))
        .filter(d -> number % d == 0)
        .boxed()
        .toList();
  }

  private static Topology declare(Fields<Topology> f) {
    f.refuse("pipeline_parallel", "write `nodes_per_replica`: each node is one pipeline stage");
    return new Topology(
        f.key("tensor_parallel", TensorParallel.SHAPE, Topology::tensorParallel)
            .doc(
                "GPUs per replica on each node. `auto` picks the fewest on which the model fits with spare memory, and `throughput` the size that should give the most tokens.")
            .orElse(new TensorParallel.Size(1)),
        f.key("nodes_per_replica", Shapes.COUNT, Topology::nodesPerReplica)
            .doc("Nodes per replica. Each node is one pipeline stage.")
            .orElse(1));
  }
}
