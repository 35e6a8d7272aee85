package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** Whether an attempt continues from the batches that an earlier one finished. */
public enum ResumeMode {
  NEVER,
  ALWAYS,
  IF_POSSIBLE;

  public static final Shape<ResumeMode> SHAPE = Shapes.choice(values());

  /** For what an attempt actually does, which leaves no doubt. */
  public static final Shape<ResumeMode> DECIDED = Shapes.choice(new ResumeMode[] {NEVER, ALWAYS});
}
