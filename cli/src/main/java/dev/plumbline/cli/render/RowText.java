package dev.plumbline.cli.render;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Reject;
import dev.plumbline.document.Node;
import dev.plumbline.runner.saved.SavedRows;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Show;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Shows rows for reading: one block for each record, with its values one below another. */
public final class RowText {
  private static final int WIDTH = 100;
  private static final int WIDEST_NAME = 24;
  private static final int MOST_CHARACTERS = 6000;
  private static final int MOST_ITEMS = 20;

  private RowText() {}

  /** {@code note} gives a remark on a record, or empty text. */
  public static String of(Show.Rows rows, LongFunction<String> note) {
    return of("Record", rows, note);
  }

  /** {@code noun} says what the rows' numbers count. */
  public static String of(String noun, Show.Rows rows, LongFunction<String> note) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < rows.rows().size(); i++) {
      long record = rows.records().get(i);
      text.append(noun + " ")
          .append(record)
          .append(Words.printable(note.apply(record)))
          .append('\n');
      lines(rows.rows().get(i), WIDTH - 2)
          .forEach(line -> text.append(("  " + line).stripTrailing()).append('\n'));
      text.append('\n');
    }
    return text.toString();
  }

  public static String of(SavedRows.FilteredRows filtered, Keep keep) {
    return of(
        filtered.shown(),
        record -> " is filtered by " + keep.textOf(filtered.all().ruleOf(record).orElseThrow()));
  }

  /** A filtered record has only the columns that were made before it failed its rule. */
  public static Node json(SavedRows.FilteredRows filtered, Keep keep) {
    Show.Rows shown = filtered.shown();
    return Node.of(
        IntStream.range(0, shown.rows().size()).boxed().toList(),
        i ->
            KeepSummary.json(keep, filtered.all().ruleOf(shown.records().get(i)).orElseThrow())
                .with("record", Node.of((long) shown.records().get(i)))
                .with("values", shown.rows().get(i)));
  }

  public static String of(List<Reject> rejects) {
    return rejects.stream()
        .map(each ->
            Words.printable(
                    "Record "
                        + each.record()
                        + (each.seedRow() == null ? "" : " (seed row " + each.seedRow() + ")")
                        + " failed in `"
                        + each.column()
                        + "` after "
                        + each.tries()
                        + (each.tries() == 1 ? " try: " : " tries: ")
                        + each.cause())
                + "\n"
                + wrapped(each.message(), WIDTH - 2).stream()
                    .map(line -> "  " + line + "\n")
                    .collect(Collectors.joining())
                + "\n")
        .collect(Collectors.joining());
  }

  /** JSON output has sorted keys, so the order of the columns is listed beside the rows. */
  public static Node.Mapping json(Show.Rows rows) {

    return Node.Mapping.EMPTY
        .with("rows", Node.of(rows.rows(), row -> row))
        .with("record_indices", Node.of(rows.records(), record -> Node.of((long) record)))
        .with("columns", Node.of(rows.columns(), Node::of));
  }

  /** For a page, which wraps long lines by itself. */
  public static String unwrapped(Node value) {
    return String.join("\n", lines(value, MOST_CHARACTERS));
  }

  private static List<String> lines(Node value, int width) {
    return switch (value) {
      case Node.Text text when text.text().isBlank() -> List.of("(no text)");
      case Node.Scalar scalar -> wrapped(scalar.text(), width);
      case Node.Sequence list -> items(list.items(), width);
      case Node.Mapping mapping -> fields(mapping.entries(), width);
    };
  }

  private static List<String> fields(List<Node.Entry> entries, int width) {
    int indent =
        2
            + entries.stream()
                .mapToInt(each -> Columns.width(Words.printable(each.name())))
                .filter(each -> each <= WIDEST_NAME)
                .max()
                .orElse(0);
    List<String> lines = new ArrayList<>();
    for (Node.Entry entry : entries) {
      String name = Words.printable(entry.name());
      boolean fits = Columns.width(name) < indent - 1;
      lines.addAll(fits ? List.of() : List.of(name));
      lines.addAll(
          labelled(Columns.pad(fits ? name : "", indent), lines(entry.value(), width - indent)));
    }
    return entries.isEmpty() ? List.of("{}") : lines;
  }

  private static List<String> items(List<Node> items, int width) {
    List<Node> shown = items.stream().limit(MOST_ITEMS).toList();
    List<String> lines =
        new ArrayList<>(
            shown.stream()
                    .allMatch(item -> item instanceof Node.Scalar && !(item instanceof Node.Text))
                ? wrapped(
                    shown.stream()
                        .map(item -> ((Node.Scalar) item).text())
                        .collect(Collectors.joining(", ", "[", "]")),
                    width)
                : shown.stream()
                    .flatMap(item -> labelled("- ", lines(item, width - 2)).stream())
                    .toList());
    if (items.size() > MOST_ITEMS) {
      lines.add(omitted(items.size() - MOST_ITEMS, "more item"));
    }
    return lines;
  }

  private static List<String> labelled(String label, List<String> lines) {
    return IntStream.range(0, lines.size())
        .mapToObj(i -> (i == 0 ? label : " ".repeat(Columns.width(label))) + lines.get(i))
        .toList();
  }

  /** A model's text may have terminal codes, so control characters are escaped. */
  private static List<String> wrapped(String text, int width) {
    int length = Words.length(text);
    Pattern piece =
        Pattern.compile("(?s).{1,%1$d}(?: +|$)|.{%1$d}|^$".formatted(Math.max(30, width)));
    List<String> lines =
        text.substring(0, text.offsetByCodePoints(0, Math.min(length, MOST_CHARACTERS)))
            .replace("\t", "    ")
            .lines()
            .flatMap(line -> piece.matcher(Words.printable(line)).results().map(MatchResult::group))
            .collect(Collectors.toCollection(ArrayList::new));
    if (length > MOST_CHARACTERS) {
      lines.add(omitted(length - MOST_CHARACTERS, "more character"));
    }
    return lines;
  }

  private static String omitted(int count, String noun) {
    return "(`--format json` has " + Columns.count(count, noun) + ")";
  }
}
