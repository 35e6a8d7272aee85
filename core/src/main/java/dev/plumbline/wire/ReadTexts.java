package dev.plumbline.wire;

import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * Reads what {@code keep.unique} compares from saved values. The worker sends it as {@link
 * FromWorker.Texts}, and leaves out a segment that lacks one of the columns.
 */
public record ReadTexts(List<Segment> segments, List<String> columns) {
  public static final WorkerCommand<ReadTexts, Nothing> COMMAND =
      WorkerCommand.of(
          "read_texts",
          Shapes.object(f ->
              new ReadTexts(
                  f.key("segments", Common.SEGMENTS, ReadTexts::segments).required(),
                  f.key("columns", Shapes.STRINGS, ReadTexts::columns).required())),
          Nothing.SHAPE);
}
