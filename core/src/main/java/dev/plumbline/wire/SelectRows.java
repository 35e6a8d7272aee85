package dev.plumbline.wire;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the saved records that meet a condition.
 *
 * @param first how many are wanted, if the lowest will do. Null for all
 */
public record SelectRows(
    List<Segment> segments, List<RecordRange> records, String condition, @Nullable Integer first) {
  public static final WorkerCommand<SelectRows, Reply> COMMAND =
      WorkerCommand.of(
          "select_rows",
          Shapes.object(f ->
              new SelectRows(
                  f.key("segments", Common.SEGMENTS, SelectRows::segments).required(),
                  f.key("records", Ranges.SHAPE, SelectRows::records).required(),
                  f.key("condition", Format.STRING, SelectRows::condition).required(),
                  f.key("first", Shapes.COUNT, SelectRows::first).orNull())),
          Shapes.object(f -> new Reply(f.key("records", Ranges.TEXT, Reply::records).required())));

  /** It may have more than the first. */
  public record Reply(List<RecordRange> records) {}
}
