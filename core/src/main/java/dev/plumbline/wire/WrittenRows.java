package dev.plumbline.wire;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/**
 * A file of rows that the worker has written. {@code schema} is the digest of its columns and their
 * types.
 */
public record WrittenRows(AbsolutePath file, long rows, Sha256 schema) {
  static final Shape<WrittenRows> SHAPE =
      Shapes.<WrittenRows>object(f ->
              new WrittenRows(
                  f.key("file", AbsolutePath.SHAPE, WrittenRows::file).required(),
                  f.key("rows", Shapes.LONG_INDEX, WrittenRows::rows).required(),
                  f.key("schema", Sha256.SHAPE, WrittenRows::schema).required()))
          .named("WrittenRows");
}
