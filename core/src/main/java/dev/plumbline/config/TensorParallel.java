package dev.plumbline.config;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;

/** What a run file says of the GPUs that one replica has on each of its nodes. */
public sealed interface TensorParallel {
  Shape<TensorParallel> SHAPE =
      Shapes.countOrWord(
          Variant.of(Size.class, Shapes.COUNT.as(Size::new, Size::gpus)),
          Variant.of(Word.class, Shapes.choice(Word.values()), "auto", "throughput"));

  /** An explicit number. */
  record Size(int gpus) implements TensorParallel {}

  /** A size that the compiler chooses. */
  enum Word implements TensorParallel {
    /** The fewest GPUs on which the model fits with spare memory. */
    AUTO,
    /** The size with the most expected tokens for each GPU. */
    THROUGHPUT
  }
}
