package dev.plumbline.config;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** How many times a shard is attempted automatically. */
public record Retry(int maxAttempts) {
  public static final Shape<Retry> SHAPE =
      Shapes.object(f ->
          new Retry(
              f.key("max_attempts", Shapes.COUNT, Retry::maxAttempts)
                  .doc("Attempts for each shard, the first included.")
                  .orElse(3)));

  /** What an absent {@code retry} means. */
  public static final Retry DEFAULT = SHAPE.example();
}
