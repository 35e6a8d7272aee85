package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;

/** A path below some folder: an {@link AbsolutePath} without its first {@code /}. */
public record RelativePath(String text) {
  private static final Format FORMAT =
      Format.of("a relative path without empty, `.` or `..` parts", "part-00000.parquet")
          .where(text -> AbsolutePath.isNormal("/" + text));
  public static final Shape<RelativePath> SHAPE = FORMAT.as(RelativePath::new, RelativePath::text);

  public RelativePath {
    FORMAT.require(text);
  }

  public RelativePath resolve(String name) {
    return new RelativePath(text + "/" + name);
  }

  @Override
  public String toString() {
    return text;
  }
}
