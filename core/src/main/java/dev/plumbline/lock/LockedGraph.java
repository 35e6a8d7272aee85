package dev.plumbline.lock;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/**
 * A builder's graph. The builder may be edited after the lock, so the graph says which builder it
 * describes.
 */
public record LockedGraph(Sha256 stepsSha256, ColumnGraph graph) {
  static final Shape<LockedGraph> SHAPE =
      Shapes.object(f ->
          new LockedGraph(
              f.key("steps_sha256", Sha256.SHAPE, LockedGraph::stepsSha256)
                  .doc("The digest of the builder's columns and processors.")
                  .required(),
              f.key("graph", ColumnGraph.SHAPE, LockedGraph::graph).required()));
}
