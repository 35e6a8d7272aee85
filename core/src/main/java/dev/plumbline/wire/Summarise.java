package dev.plumbline.wire;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;

/** Describes each column of these saved rows, in one pass and in bounded memory. */
public record Summarise(List<Segment> segments, List<RecordRange> records) {
  public static final WorkerCommand<Summarise, Reply> COMMAND =
      WorkerCommand.of(
          "summarise",
          Shapes.object(f ->
              new Summarise(
                  f.key("segments", Common.SEGMENTS, Summarise::segments).required(),
                  f.key("records", Ranges.SHAPE, Summarise::records).required())),
          Shapes.object(f ->
              new Reply(
                  f.key("rows", Shapes.LONG_INDEX, Reply::rows).required(),
                  f.key("columns", Shapes.list(Column.SHAPE.named("ColumnSummary")), Reply::columns)
                      .required())));

  /** An object's fields count as columns. */
  public record Reply(long rows, List<Column> columns) {}

  /**
   * One column.
   *
   * @param isEstimate whether {@code distinct} is one
   * @param measure what the bars count the rows by, such as "characters"
   */
  public record Column(
      String name,
      long missing,
      long distinct,
      boolean isEstimate,
      String measure,
      List<Bar> bars) {
    private static final Shape<Column> SHAPE =
        Shapes.object(f ->
            new Column(
                f.key("name", Format.STRING, Column::name).required(),
                f.key("missing", Shapes.LONG_INDEX, Column::missing).required(),
                f.key("distinct", Shapes.LONG_INDEX, Column::distinct).required(),
                f.key("is_estimate", Shapes.BOOLEAN, Column::isEstimate).required(),
                f.key("measure", Format.STRING, Column::measure).required(),
                f.key("bars", Shapes.list(Bar.SHAPE.named("Bar")), Column::bars).required()));
  }

  /** A value or a range, and the rows that have it. */
  public record Bar(String label, long rows) {
    private static final Shape<Bar> SHAPE =
        Shapes.object(f ->
            new Bar(
                f.key("label", Format.STRING, Bar::label).required(),
                f.key("rows", Shapes.LONG_INDEX, Bar::rows).required()));
  }
}
