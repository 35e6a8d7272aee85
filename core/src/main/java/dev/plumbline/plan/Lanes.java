package dev.plumbline.plan;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/**
 * How a run with a target goes through its seed. The records are dealt their seed rows in turn, one
 * lane after another, from a shuffled order. Each lane begins where a shard does, so shards that
 * stop early have together used every seed row once before any twice.
 *
 * @param length the records of one lane. Records beyond the last lane take the rows that are left
 */
public record Lanes(int count, long length) {
  public static final Shape<Lanes> SHAPE =
      Shapes.object(f ->
          new Lanes(
              f.key("count", Shapes.COUNT, Lanes::count)
                  .doc("The shards of the run that has fixed the order.")
                  .required(),
              f.key("length", Shapes.LONG_COUNT, Lanes::length)
                  .doc("The records of one such shard.")
                  .required()));
}
