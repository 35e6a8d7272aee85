package dev.plumbline.config;

import dev.plumbline.document.Node;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;

/** What a profile says of the GPUs in one node. */
public sealed interface GpusPerNode {
  Shape<GpusPerNode> SHAPE =
      Shapes.either(
          node -> !(node instanceof Node.Text text) || text.text().matches("[0-9]+"),
          Variant.of(Count.class, Shapes.COUNT.as(Count::new, Count::gpus)),
          Variant.of(Word.class, Shapes.choice(Word.values())));

  /** So many. */
  record Count(int gpus) implements GpusPerNode {}

  /** As many as the lock saw, or none. */
  enum Word implements GpusPerNode {
    AUTO,
    NONE
  }
}
