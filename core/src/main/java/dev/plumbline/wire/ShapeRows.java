package dev.plumbline.wire;

import dev.plumbline.config.Shaping;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;

/**
 * Expands the rows, adds their messages and splits them. The tables beside the rows stay in step.
 *
 * @param folder the dataset's, which has its attachments already
 * @param tables the attachments that had one row for each of the shards' rows
 * @param output the folder for the rows
 */
public record ShapeRows(
    List<Merge.Input> inputs, Shaping shaping, String folder, List<String> tables, String output) {
  public static final WorkerCommand<ShapeRows, Reply> COMMAND =
      WorkerCommand.of(
          "shaping",
          Shapes.object(f ->
              new ShapeRows(
                  f.key("inputs", Merge.INPUTS, ShapeRows::inputs).required(),
                  f.key("shaping", Common.SHAPING, ShapeRows::shaping).required(),
                  f.key("folder", Format.STRING, ShapeRows::folder).required(),
                  f.key("tables", Shapes.STRINGS, ShapeRows::tables).required(),
                  f.key("output", Format.STRING, ShapeRows::output).required())),
          Shapes.object(f ->
              new Reply(
                  f.key(
                          "splits",
                          Shapes.map(Format.STRING, SplitFile.SHAPE.named("SplitFile")),
                          Reply::splits)
                      .required())));

  /** By the start of their files' names. A split without rows is left out. */
  public record Reply(Map<String, SplitFile> splits) {}

  /** A Parquet file. */
  public record SplitFile(String path, long rows) {
    private static final Shape<SplitFile> SHAPE =
        Shapes.object(f ->
            new SplitFile(
                f.key("path", Format.STRING, SplitFile::path).required(),
                f.key("rows", Shapes.LONG_INDEX, SplitFile::rows).required()));
  }
}
