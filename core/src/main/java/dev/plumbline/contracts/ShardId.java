package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import java.util.OptionalInt;

/** Names one shard of a run. */
public record ShardId(String text) {
  private static final Numbered NUMBERED = new Numbered("shard-", 5);
  private static final Format FORMAT = NUMBERED.format();
  public static final Shape<ShardId> SHAPE = FORMAT.as(ShardId::new, ShardId::text);

  public ShardId {
    FORMAT.require(text);
  }

  public static ShardId of(int index) {
    return new ShardId(NUMBERED.of(index));
  }

  /** The index that gives exactly this id. One that is padded with extra zeros has none. */
  public static OptionalInt indexOf(String name) {
    return NUMBERED.numberOf(name);
  }

  @Override
  public String toString() {
    return text;
  }
}
