package dev.plumbline.saved;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file of saved values. Resuming, showing and reusing rows all read a list of segments.
 * If two in a list have the same record, the first counts.
 *
 * @param records those to take from the file, which may have more
 * @param columns those to take, or null if the rows are finished and are taken as they are
 * @param output null for a worker's batch, in which each row has its record's number
 */
public record Segment(
    ArtifactReference file,
    List<RecordRange> records,
    @Nullable List<String> columns,
    @Nullable Output output) {
  public static final Shape<Segment> SHAPE =
      Shapes.<Segment>object(f ->
              new Segment(
                  f.key("file", ArtifactReference.SHAPE, Segment::file).required(),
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
  public static Segment ofOutput(ArtifactReference file, List<RecordRange> order) {
    return new Segment(file, order, null, new Output(order, Map.of()));
  }

  /** What a run takes from an earlier one. The files are the copies in the folder {@code run}. */
  public static List<Segment> of(Reuse.Part part, RunFolder run, Builder builder) {
    Reuse.Saved copies = part.saved().copiedTo(run);
    Output output =
        copies.output() == null
            ? null
            : new Output(copies.output().order(), AttachmentKind.TABLE.among(copies, builder));
    return copies.rows().stream()
        .map(file ->
            new Segment(file, part.records(), part.isWhole() ? null : part.columns(), output))
        .toList();
  }

  /** The records for which these segments have a finished row. */
  public static List<RecordRange> finished(List<Segment> segments) {
    return Ranges.union(
        segments.stream()
            .filter(Segment::isWhole)
            .map(Segment::records)
            .distinct() // The batches of one reused part all have the same list.
            .flatMap(List::stream));
  }

  public boolean isWhole() {
    return columns == null;
  }
}
