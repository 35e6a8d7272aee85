package dev.plumbline.cli.render;

import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Location;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Diagnostics as text: the cause, the source lines with marks under them, and the fix. */
public record DiagnosticText(boolean coloured) {
  private static final String RED = "1;31";
  private static final String YELLOW = "1;33";
  private static final String BLUE = "1;34";
  private static final String BOLD = "1";

  public String render(List<Diagnostic> diagnostics) {
    StringJoiner text = new StringJoiner("\n\n");
    diagnostics.forEach(diagnostic -> text.add(render(diagnostic)));
    if (diagnostics.size() > 1) {
      text.add(tally(diagnostics) + "; `plumb explain CODE` says more about each");
    }
    return text + (diagnostics.stream().anyMatch(Diagnostic::isError) ? "" : "\n");
  }

  /** Renders the diagnostics of one part, such as a shard, under a heading. */
  public String group(String heading, List<Diagnostic> diagnostics) {
    return paint(BOLD, "== " + heading + ": " + tally(diagnostics))
        + "\n\n"
        + diagnostics.stream().map(this::render).collect(Collectors.joining("\n\n"))
        + "\n";
  }

  /** "2 errors and 1 warning". */
  static String tally(List<Diagnostic> diagnostics) {
    long errors = diagnostics.stream().filter(Diagnostic::isError).count();
    long warnings = diagnostics.size() - errors;
    return Words.and(
        Stream.of(
                errors == 0 ? "" : Words.count(errors, "error"),
                warnings == 0 ? "" : Words.count(warnings, "warning"))
            .filter(part -> !part.isEmpty())
            .toList());
  }

  private String render(Diagnostic diagnostic) {
    String colour = diagnostic.isError() ? RED : YELLOW;
    int lastLine =
        diagnostic.related().stream()
            .mapToInt(other -> other.location().line())
            .reduce(diagnostic.location().line(), Math::max);
    String gutter = " ".repeat(Integer.toString(lastLine).length());
    List<String> lines = new ArrayList<>();
    lines.add(
        paint(colour, diagnostic.severity() + "[" + diagnostic.code() + "]")
            + paint(BOLD, ": " + diagnostic.message()));
    if (!diagnostic.location().file().isEmpty()) {
      lines.addAll(
          snippet(gutter, "-->", diagnostic.location(), width -> paint(colour, "^".repeat(width))));
    }
    for (Diagnostic.Related other : diagnostic.related()) {
      lines.addAll(
          snippet(
              gutter,
              ":::",
              other.location(),
              width -> paint(BLUE, "-".repeat(width) + " " + other.message())));
    }
    lines.add(gutter + paint(BLUE, " = ") + paint(BOLD, "help") + ": " + diagnostic.help());
    return String.join("\n", lines);
  }

  private List<String> snippet(
      String gutter, String arrow, Location location, IntFunction<String> marks) {
    String heading = gutter + paint(BLUE, arrow) + " " + Words.printable(location.file());
    Location.Excerpt excerpt = location.excerpt();
    if (excerpt == null) {
      return List.of(heading);
    }
    String number = Integer.toString(location.line());
    return List.of(
        heading + ":" + number + ":" + location.column(),
        paint(BLUE, gutter.substring(number.length()) + number + " | ")
            + excerpt.before()
            + excerpt.marked()
            + excerpt.after(),
        paint(BLUE, gutter + " | ")
            + " ".repeat(Columns.width(excerpt.before()))
            + marks.apply(Math.max(1, Columns.width(excerpt.marked()))));
  }

  private String paint(String style, String text) {
    return coloured ? "\033[" + style + "m" + text + "\033[0m" : text;
  }
}
