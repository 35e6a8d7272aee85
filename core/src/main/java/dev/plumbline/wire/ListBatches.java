package dev.plumbline.wire;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * Gives one segment for the batches that release 0.1.0 has saved without a list. A damaged file is
 * left out.
 */
public record ListBatches(List<AbsolutePath> files) {
  public static final WorkerCommand<ListBatches, Segment> COMMAND =
      WorkerCommand.of(
          "list_batches",
          Shapes.object(
              f -> new ListBatches(f.key("files", Common.PATHS, ListBatches::files).required())),
          Segment.SHAPE);
}
