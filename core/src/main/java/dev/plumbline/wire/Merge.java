package dev.plumbline.wire;

import dev.plumbline.config.Output;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows of some files as {@code parts} files of equal size. Unlike the merge in Java, it
 * can unify schemas, split a row group and write JSON.
 *
 * @param seedFolder a path to take out of the rows, or null
 * @param prefix the start of the files' names
 */
public record Merge(
    List<Input> inputs,
    Output.FileFormat format,
    @Nullable AbsolutePath seedFolder,
    int parts,
    String folder,
    String prefix) {
  static final Shape<List<Input>> INPUTS = Shapes.list(Input.SHAPE.named("MergeInput"));

  public static final WorkerCommand<Merge, Reply> COMMAND =
      WorkerCommand.of(
          "merge",
          Shapes.object(f ->
              new Merge(
                  f.key("inputs", INPUTS, Merge::inputs).required(),
                  f.key("format", Shapes.choice(Output.FileFormat.values()), Merge::format)
                      .required(),
                  f.key("seed_folder", AbsolutePath.SHAPE, Merge::seedFolder).orNull(),
                  f.key("parts", Shapes.COUNT, Merge::parts).required(),
                  f.key("folder", Format.STRING, Merge::folder).required(),
                  f.key("prefix", Format.STRING, Merge::prefix).required())),
          Shapes.object(f ->
              new Reply(
                  f.key("parts", Shapes.list(Part.SHAPE.named("MergedPart")), Reply::parts)
                      .required())));

  /** A Parquet file, with its name in messages. */
  public record Input(String path, String name) {
    private static final Shape<Input> SHAPE =
        Shapes.object(f ->
            new Input(
                f.key("path", Format.STRING, Input::path).required(),
                f.key("name", Format.STRING, Input::name).required()));
  }

  /** In the order of the rows. */
  public record Reply(List<Part> parts) {}

  /** A file in the folder. */
  public record Part(RelativePath name, long rows) {
    private static final Shape<Part> SHAPE =
        Shapes.object(f ->
            new Part(
                f.key("name", RelativePath.SHAPE, Part::name).required(),
                f.key("rows", Shapes.LONG_INDEX, Part::rows).required()));
  }
}
