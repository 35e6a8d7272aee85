package dev.plumbline.saved;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Saved values in Parquet files. Resuming, showing and reusing rows all read a list of segments. If
 * two in a list have the same record, the first counts.
 *
 * @param files one, except for a reused part, whose plan does not say which file has which records
 * @param records those to take from the files, which may have more
 * @param columns those to take, or null if the rows are finished and are taken as they are
 * @param output null for workers' batches, in which each row has its record's number
 */
public record Segment(
    List<ArtifactReference> files,
    List<RecordRange> records,
    @Nullable List<String> columns,
    @Nullable Output output) {
  public static final Shape<Segment> SHAPE =
      Shapes.<Segment>object(f ->
              new Segment(
                  f.key("files", Shapes.list(ArtifactReference.SHAPE), Segment::files).required(),
                  f.key("records", Ranges.SHAPE, Segment::records).required(),
                  f.key("columns", Shapes.STRINGS, Segment::columns).orNull(),
                  f.key("output", Output.SHAPE, Segment::output).orNull()))
          .named("Segment");

  /**
   * For segments of unfinished records, so that the first that has a record leaves the least to do.
   */
  public static final Comparator<Segment> MOST_COLUMNS_FIRST =
      Comparator.comparingInt(segment -> -requireNonNull(segment.columns).size());

  /**
   * How to read a shard's output, which has only the dataset's own columns.
   *
   * @param order the record of each row
   * @param tables the files that have the rows' other values, by their names as attachments
   */
  public record Output(List<RecordRange> order, Map<String, AbsolutePath> tables) {
    private static final Shape<Output> SHAPE =
        Shapes.object(f ->
            new Output(
                f.key("order", Ranges.SHAPE, Output::order).required(),
                f.key("tables", Shapes.map(Format.STRING, AbsolutePath.SHAPE), Output::tables)
                    .required()));
  }

  /** All the rows of a shard's output, without its attachments. */
  public static Segment ofOutput(List<ArtifactReference> files, List<RecordRange> order) {
    return new Segment(files, order, null, new Output(order, Map.of()));
  }

  /** What a run takes from an earlier one. The files are the copies in the folder {@code run}. */
  public static Segment of(Reuse.Part part, RunFolder run, Builder builder) {
    Reuse.Saved copies = part.saved().copiedTo(run);
    Output output =
        copies.output() == null
            ? null
            : new Output(copies.output().order(), AttachmentKind.TABLE.among(copies, builder));
    return new Segment(
        copies.rows(), part.records(), part.isWhole() ? null : part.columns(), output);
  }

  /** The records for which these segments have a finished row. */
  public static List<RecordRange> finished(List<Segment> segments) {
    return Ranges.union(
        segments.stream().filter(Segment::isWhole).flatMap(segment -> segment.records.stream()));
  }

  public boolean isWhole() {
    return columns == null;
  }
}
