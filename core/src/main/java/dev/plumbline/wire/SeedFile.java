package dev.plumbline.wire;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One file of a seed that is a table.
 *
 * @param format {@code parquet}, {@code arrow}, {@code csv} or {@code json}
 * @param rows null unless the file was read, which a job leaves to the worker
 * @param csv null for the other formats, and unless the file was read
 */
public record SeedFile(
    String path, String format, Sha256 sha256, @Nullable Long rows, @Nullable Csv csv) {
  /**
   * The header of a CSV or TSV file.
   *
   * @param headerLines the number of lines up to the end of the header
   * @param hasTitle whether there is text above the header
   */
  public record Csv(long headerLines, boolean hasTitle, List<String> columns) {
    static final Shape<Csv> SHAPE =
        Shapes.object(f ->
            new Csv(
                f.key("header_lines", Shapes.LONG_INDEX, Csv::headerLines).required(),
                f.key("has_title", Shapes.BOOLEAN, Csv::hasTitle).required(),
                f.key("columns", Shapes.list(Format.STRING), Csv::columns).required()));
  }

  public static final Shape<SeedFile> SHAPE =
      Shapes.object(f ->
          new SeedFile(
              f.key("path", Format.STRING, SeedFile::path).required(),
              f.key("format", Format.WORD, SeedFile::format).required(),
              f.key("sha256", Sha256.SHAPE, SeedFile::sha256).required(),
              f.key("rows", Shapes.LONG_INDEX, SeedFile::rows).orNull(),
              f.key("csv", Csv.SHAPE, SeedFile::csv).orNull()));

  /** Whether the worker converts it to Parquet before it uses it. */
  public boolean isText() {
    return format.equals("csv") || format.equals("json");
  }

  public SeedFile counted(long count, @Nullable Csv header) {
    return new SeedFile(path, format, sha256, count, header);
  }
}
