package dev.plumbline.cli.report;

import com.samskivert.mustache.Mustache;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.text.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The data that {@code report.html} shows. */
public record Page(String kind, String title, List<Figure> figures, List<Section> sections) {
  /** A headline number. */
  record Figure(String value, String label, boolean isBad) {}

  /** One section of the page, with an optional chart and an optional table. */
  record Section(String heading, String note, @Nullable Chart chart, @Nullable Table table) {}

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
        .withFormatter(value -> Words.printable(String.valueOf(value)))
        .compile(Packaged.text("report.html"))
        .execute(this);
  }
}
