package dev.plumbline.wire;

import dev.plumbline.document.Node;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.stream.Stream;

/** Reads the saved rows of these records, which are in ascending order. */
public record Show(List<Segment> segments, List<Long> records) {
  public static final WorkerCommand<Show, Rows> COMMAND =
      WorkerCommand.of(
          "show",
          Shapes.object(f ->
              new Show(
                  f.key("segments", Common.SEGMENTS, Show::segments).required(),
                  f.key("records", Common.RECORDS, Show::records).required())),
          Shapes.object(f ->
              new Rows(
                  f.key("records", Common.RECORDS, Rows::records).required(),
                  f.key("rows", Shapes.list(Shapes.ANY_OBJECT), Rows::rows).required())));

  /** {@code records} has the record of each row. */
  public record Rows(List<Long> records, List<Node.Mapping> rows) {
    public static final Rows NONE = new Rows(List.of(), List.of());

    public List<String> columns() {
      return rows.stream()
          .flatMap(row -> row.entries().stream())
          .map(Node.Entry::name)
          .distinct()
          .toList();
    }

    /** With only these columns, in this order. */
    public Rows selecting(List<String> names) {
      return new Rows(
          records,
          rows.stream()
              .map(row ->
                  new Node.Mapping(
                      names.stream().flatMap(name -> Stream.ofNullable(row.entry(name))).toList(),
                      row.span()))
              .toList());
    }
  }
}
