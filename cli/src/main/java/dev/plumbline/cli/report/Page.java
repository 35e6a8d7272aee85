package dev.plumbline.cli.report;

import com.samskivert.mustache.Mustache;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The data that {@code report.html} shows. */
public record Page(String kind, String title, List<Figure> figures, List<Section> sections) {
  /** A headline number. */
  record Figure(String value, String label, boolean isBad) {}

  /** One section of the page, with an optional chart and an optional table. */
  record Section(
      String heading,
      String note,
      @Nullable Chart chart,
      @Nullable Table table,
      List<Panel> panels) {
    Section(String heading, String note, @Nullable Chart chart, @Nullable Table table) {
      this(heading, note, chart, table, List.of());
    }

    static Section of(String heading, String note, List<Panel> panels) {
      return new Section(heading, note, null, null, panels);
    }
  }

  /**
   * A box with bars, or with the values of one row. Boxes stand side by side, unless they are wide.
   */
  record Panel(String title, String note, boolean isWide, List<Bar> bars, List<Value> values) {}

  /** {@code percent} is its width. */
  record Bar(String label, String style, long percent, String figure) {}

  record Value(String name, String text) {}

  /** {@code style} is a CSS class, here and in {@link Cell}. */
  record Table(String style, List<String> heads, List<List<Cell>> rows) {
    static Table of(String style, List<String> heads, List<List<String>> rows) {
      return new Table(
          style,
          heads,
          rows.stream()
              .map(row -> row.stream().map(text -> new Cell(text, "", 1)).toList())
              .toList());
    }
  }

  record Cell(String text, String style, int span) {}

  public String html() {
    return Mustache.compiler()
        .withFormatter(value ->
            Stream.of(String.valueOf(value).split("\n", -1))
                .map(Words::printable)
                .collect(Collectors.joining("\n")))
        .compile(Packaged.text("report.html"))
        .execute(this);
  }
}
