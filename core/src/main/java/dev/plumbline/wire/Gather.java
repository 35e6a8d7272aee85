package dev.plumbline.wire;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;

/** Joins the shards' attachments in a dataset's folder. */
public record Gather(List<Attachments> shards, String folder) {
  public static final WorkerCommand<Gather, Nothing> COMMAND =
      WorkerCommand.of(
          "gather",
          Shapes.object(f ->
              new Gather(
                  f.key("shards", Shapes.list(Attachments.SHAPE), Gather::shards).required(),
                  f.key("folder", Format.STRING, Gather::folder).required())),
          Nothing.SHAPE);

  /** Those of the shard whose first record is {@code start}. */
  public record Attachments(long start, AbsolutePath folder, List<RelativePath> files) {
    private static final Shape<Attachments> SHAPE =
        Shapes.object(f ->
            new Attachments(
                f.key("start", Shapes.LONG_INDEX, Attachments::start).required(),
                f.key("folder", AbsolutePath.SHAPE, Attachments::folder).required(),
                f.key("files", Shapes.list(RelativePath.SHAPE), Attachments::files).required()));
  }
}
