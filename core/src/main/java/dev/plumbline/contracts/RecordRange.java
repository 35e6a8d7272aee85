package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The records of the dataset that one shard makes. */
public record RecordRange(long startIndex, long endIndexExclusive) {
  public static final Shape<RecordRange> SHAPE =
      Shapes.object(f ->
          new RecordRange(
              f.key("start_index", Shapes.LONG_INDEX, RecordRange::startIndex).required(),
              f.key("end_index_exclusive", Shapes.LONG_COUNT, RecordRange::endIndexExclusive)
                  .required()));

  public long length() {
    return endIndexExclusive - startIndex;
  }

  @Override
  public String toString() {
    return "[" + startIndex + ", " + endIndexExclusive + ")";
  }
}
