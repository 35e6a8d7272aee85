package dev.plumbline.plan;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The file that tells a shard which records of which seed are its own. */
public record InputPartition(RecordRange recordRange, AbsolutePath seedPath) {
  public static final Shape<InputPartition> SHAPE =
      Shapes.object(f ->
          new InputPartition(
              f.key("record_range", RecordRange.SHAPE, InputPartition::recordRange).required(),
              f.key("seed_path", AbsolutePath.SHAPE, InputPartition::seedPath).required()));
}
