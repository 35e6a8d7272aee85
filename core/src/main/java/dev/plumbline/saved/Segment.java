package dev.plumbline.saved;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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

  /**
   * What the records without a row have so far, in segments that have no record in common. Only a
   * record's latest segment counts. That has no columns if its values were thrown away.
   */
  public static List<Segment> unfinished(List<Segment> newestFirst) {
    List<RecordRange> settled = finished(newestFirst);
    List<Segment> latest = new ArrayList<>();
    for (Segment segment : newestFirst) {
      List<RecordRange> records = Ranges.minus(segment.records, settled);
      if (segment.columns != null && !records.isEmpty()) {
        settled = Ranges.union(Stream.concat(settled.stream(), records.stream()));
        if (!segment.columns.isEmpty()) {
          latest.add(new Segment(segment.files, records, segment.columns, segment.output));
        }
      }
    }
    return latest;
  }
}
