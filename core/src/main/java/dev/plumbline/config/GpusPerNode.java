package dev.plumbline.config;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;

/** What a profile says of the GPUs in one node. */
public sealed interface GpusPerNode {
  Shape<GpusPerNode> SHAPE =
      Shapes.countOrWord(
          Variant.of(Count.class, Shapes.COUNT.as(Count::new, Count::gpus)),
          Variant.of(Word.class, Shapes.choice(Word.values()), "auto", "none"));

  /** The number of GPUs. For {@code auto}, this is {@code seen}. */
  int orIfAuto(int seen);

  /** An explicit number. */
  record Count(int gpus) implements GpusPerNode {
    @Override
    public int orIfAuto(int seen) {
      return gpus;
    }
  }

  /** The number that the lock recorded, or no GPUs. */
  enum Word implements GpusPerNode {
    AUTO,
    NONE;

    @Override
    public int orIfAuto(int seen) {
      return this == AUTO ? seen : 0;
    }
  }
}
