package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;

/** Names a run, and its folder in the workspace. */
public record RunId(String text) {
  public static final Shape<RunId> SHAPE = Identifier.FORMAT.as(RunId::new, RunId::text);

  public RunId {
    Identifier.FORMAT.require(text);
  }

  @Override
  public String toString() {
    return text;
  }
}
