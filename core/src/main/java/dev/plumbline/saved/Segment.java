package dev.plumbline.saved;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Moves;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RecordSet;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.LeftOut;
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
 * @param rule the rule of {@code keep} that has filtered the records after these columns, or null
 * @param moves null unless the files have the records under other numbers
 */
public record Segment(
    List<ArtifactReference> files,
    List<RecordRange> records,
    @Nullable List<String> columns,
    @Nullable Output output,
    @Nullable String rule,
    @Nullable Moves moves) {
  public static final Shape<Segment> SHAPE =
      Shapes.<Segment>object(f ->
              new Segment(
                  f.key("files", Shapes.list(ArtifactReference.SHAPE), Segment::files).required(),
                  f.key("records", Ranges.SHAPE, Segment::records).required(),
                  f.key("columns", Shapes.STRINGS, Segment::columns).orNull(),
                  f.key("output", Output.SHAPE, Segment::output).orNull(),
                  f.key("rule", Format.STRING, Segment::rule).orNull(),
                  f.key("moves", Moves.SHAPE, Segment::moves).orOmit()))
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
    return new Segment(files, order, null, new Output(order, Map.of()), null, null);
  }

  /** What a run takes from an earlier one. The files are the copies in the folder {@code run}. */
  public static Segment of(Reuse.Part part, RunFolder run, Builder builder) {
    return of(part, part.saved().copiedTo(run), builder);
  }

  /** The same, with these files. */
  public static Segment of(Reuse.Part part, Reuse.Saved files, Builder builder) {
    Output output =
        files.output() == null
            ? null
            : new Output(files.output().order(), AttachmentKind.TABLE.among(files, builder));
    return new Segment(
        files.rows(),
        part.records(),
        part.isWhole() ? null : part.columns(),
        output,
        part.rule(),
        files.moves());
  }

  /** The values of filtered records. {@code attachments} is the folder of their shard's. */
  public static Segment of(LeftOut.Group group, AbsolutePath attachments, Sha256 digest) {
    return new Segment(
        List.of(new ArtifactReference(attachments.resolve(group.file().text()), digest)),
        group.records(),
        group.columns(),
        null,
        group.rule(),
        null);
  }

  /** Whether {@code keep.unique} compares its records with later ones. */
  public boolean isCompared() {
    return isWhole() || (rule != null && Keep.isUnique(rule));
  }

  public Segment withRecords(List<RecordRange> others) {
    return new Segment(files, others, columns, output, rule, moves);
  }

  /** The records that these segments have as filtered. */
  public static Filtered filtered(List<Segment> segments) {
    return Filtered.union(
        segments.stream()
            .map(each -> each.rule == null ? Filtered.NONE : Filtered.of(each.rule, each.records)));
  }

  /** The records for which these segments have a finished row. */
  public static List<RecordRange> finished(List<Segment> segments) {
    return Ranges.union(
        segments.stream().filter(Segment::isWhole).flatMap(segment -> segment.records.stream()));
  }

  public boolean isWhole() {
    return columns == null;
  }

  /** The segments of the rows, and then the latest of each record that is filtered. */
  public static List<Segment> settled(List<Segment> newestFirst) {
    return Stream.concat(
            newestFirst.stream().filter(Segment::isWhole),
            unfinished(newestFirst).stream().filter(each -> each.rule != null))
        .toList();
  }

  /**
   * What the records without a row have so far, in segments that have no record in common. Only a
   * record's latest segment counts. That has neither columns nor a rule if its values were thrown
   * away.
   */
  public static List<Segment> unfinished(List<Segment> newestFirst) {
    List<RecordRange> finished = finished(newestFirst);
    RecordSet seen = new RecordSet();
    List<Segment> latest = new ArrayList<>();
    for (Segment segment : newestFirst.stream().filter(each -> !each.isWhole()).toList()) {
      RecordSet records = new RecordSet();
      Ranges.records(segment.records)
          .filter(record -> !seen.contains(record) && !Ranges.contains(finished, record))
          .forEach(record -> {
            seen.add(record);
            records.add(record);
          });
      if (!records.isEmpty()
          && (segment.rule != null || !requireNonNull(segment.columns).isEmpty())) {
        latest.add(segment.withRecords(records.ranges()));
      }
    }
    return latest;
  }
}
