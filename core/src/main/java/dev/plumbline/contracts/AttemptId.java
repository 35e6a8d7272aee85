package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import java.util.OptionalInt;

/** Names one attempt at a shard. */
public record AttemptId(String text) {
  private static final Numbered NUMBERED = new Numbered("attempt-", 4);
  private static final Format FORMAT = NUMBERED.format();
  public static final Shape<AttemptId> SHAPE = FORMAT.as(AttemptId::new, AttemptId::text);

  public AttemptId {
    FORMAT.require(text);
  }

  /** Ordinals count from 1. */
  public static AttemptId of(long ordinal) {
    return new AttemptId(NUMBERED.of(ordinal));
  }

  /** The ordinal that gives exactly this id, if there is one. */
  public static OptionalInt ordinalOf(String name) {
    return NUMBERED.numberOf(name);
  }

  @Override
  public String toString() {
    return text;
  }
}
