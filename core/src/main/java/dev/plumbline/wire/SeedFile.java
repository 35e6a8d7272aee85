package dev.plumbline.wire;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one file of a seed is read. The worker follows this, and must find as many rows.
 *
 * @param format {@code parquet}, {@code arrow}, {@code csv} or {@code json}
 * @param csv null for the other formats
 */
public record SeedFile(String path, String format, long rows, @Nullable Csv csv) {
  /**
   * The layout of a CSV or TSV file.
   *
   * @param headerLines the number of lines up to the end of the header
   * @param hasTitle whether there is text above the header
   */
  public record Csv(String separator, long headerLines, boolean hasTitle, List<String> columns) {
    static final Shape<Csv> SHAPE =
        Shapes.object(f ->
            new Csv(
                f.key("separator", Format.STRING, Csv::separator).required(),
                f.key("header_lines", Shapes.LONG_INDEX, Csv::headerLines).required(),
                f.key("has_title", Shapes.BOOLEAN, Csv::hasTitle).required(),
                f.key("columns", Shapes.list(Format.STRING), Csv::columns).required()));
  }

  public static final Shape<SeedFile> SHAPE =
      Shapes.object(f ->
          new SeedFile(
              f.key("path", Format.STRING, SeedFile::path).required(),
              f.key("format", Format.WORD, SeedFile::format).required(),
              f.key("rows", Shapes.LONG_INDEX, SeedFile::rows).required(),
              f.key("csv", Csv.SHAPE, SeedFile::csv).orNull()));
}
