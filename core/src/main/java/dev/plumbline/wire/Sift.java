package dev.plumbline.wire;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * Writes some of the shards' rows to one file, and keeps the attachments in step with them.
 *
 * @param kept the positions of the rows to keep, counted through all the files
 * @param folder the dataset's, which has its attachments already
 * @param tables the attachments that have one row for each of the shards' rows
 * @param output the folder for the rows
 */
public record Sift(
    List<Merge.Input> inputs,
    List<RecordRange> kept,
    String folder,
    List<String> tables,
    String output) {
  public static final WorkerCommand<Sift, WrittenRows> COMMAND =
      WorkerCommand.of(
          "sift",
          Shapes.object(f ->
              new Sift(
                  f.key("inputs", Merge.INPUTS, Sift::inputs).required(),
                  f.key("kept", Ranges.SHAPE, Sift::kept).required(),
                  f.key("folder", Format.STRING, Sift::folder).required(),
                  f.key("tables", Shapes.STRINGS, Sift::tables).required(),
                  f.key("output", Format.STRING, Sift::output).required())),
          WrittenRows.SHAPE);
}
