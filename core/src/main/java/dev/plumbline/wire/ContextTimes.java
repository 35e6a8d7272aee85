package dev.plumbline.wire;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the images, sounds and videos that saved rows name.
 *
 * @param folder where relative paths start
 * @param groups each has the Parquet files with the columns of some records
 */
public record ContextTimes(
    AbsolutePath folder, List<String> columns, List<List<AbsolutePath>> groups) {
  public static final WorkerCommand<ContextTimes, Reply> COMMAND =
      WorkerCommand.of(
          "context_times",
          Shapes.object(f ->
              new ContextTimes(
                  f.key("folder", AbsolutePath.SHAPE, ContextTimes::folder).required(),
                  f.key("columns", Shapes.STRINGS, ContextTimes::columns).required(),
                  f.key("groups", Shapes.list(Common.PATHS), ContextTimes::groups).required())),
          Shapes.object(f ->
              new Reply(
                  f.key(
                          "columns",
                          Shapes.map(Format.STRING, Latest.SHAPE.named("LatestFile")),
                          Reply::columns)
                      .required())));

  /** For each column that was asked for. */
  public record Reply(Map<String, Latest> columns) {}

  /**
   * The file that has changed last. {@code doubt} is null unless times cannot show that the files
   * are unchanged.
   */
  public record Latest(String path, long nanos, @Nullable String doubt) {
    private static final Shape<Latest> SHAPE =
        Shapes.object(f ->
            new Latest(
                f.key("path", Format.STRING, Latest::path).required(),
                f.key("nanos", Shapes.LONG_INDEX, Latest::nanos).required(),
                f.key("doubt", Format.STRING, Latest::doubt).orNull()));
  }
}
