package dev.plumbline.wire;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * Deletes the generated images of a dataset's folder that neither a row nor a processor's table
 * names.
 *
 * @param rows the Parquet files that have the dataset's rows
 */
public record PruneImages(List<String> rows, String folder) {
  public static final WorkerCommand<PruneImages, Nothing> COMMAND =
      WorkerCommand.of(
          "prune_images",
          Shapes.object(f ->
              new PruneImages(
                  f.key("rows", Shapes.STRINGS, PruneImages::rows).required(),
                  f.key("folder", Format.STRING, PruneImages::folder).required())),
          Nothing.SHAPE);
}
