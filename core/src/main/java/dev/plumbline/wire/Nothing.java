package dev.plumbline.wire;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** A request or reply without content. */
public record Nothing() {
  static final Shape<Nothing> SHAPE = Shapes.<Nothing>object(_ -> new Nothing()).named("Nothing");
}
