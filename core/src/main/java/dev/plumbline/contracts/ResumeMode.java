package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** Whether an attempt continues from the batches that an earlier one finished. */
public enum ResumeMode {
  NEVER,
  ALWAYS,
  IF_POSSIBLE;

  public static final Shape<ResumeMode> SHAPE = Shapes.choice(values());

  /** For the mode that an attempt actually used, which is never {@code if_possible}. */
  public static final Shape<ResumeMode> DECIDED = Shapes.choice(new ResumeMode[] {NEVER, ALWAYS});
}
