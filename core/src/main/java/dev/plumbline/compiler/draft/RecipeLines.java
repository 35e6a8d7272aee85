package dev.plumbline.compiler.draft;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Source;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Points the parts of a recipe's builder at the recipe's own text, so that a diagnostic shows the
 * right line. A part whose name is not written out in that file points at the file's start.
 */
final class RecipeLines {
  private static final int SEARCHED_BYTES = 30;
  private static final int FARTHEST_BYTES = 2000;

  /** One character for each byte, so that positions in the text are positions in the file. */
  private final String code;

  private RecipeLines(Source recipe) {
    this.code = new String(recipe.bytes(), ISO_8859_1);
  }

  static Place of(Source recipe, Node builder) {
    return Place.root(recipe, new RecipeLines(recipe).located(builder, Span.START, 0));
  }

  /** The depth is 1 for a list such as {@code columns}, 2 for a column, and 3 for its settings. */
  private Node located(Node node, Span around, int depth) {
    Span span = depth == 2 ? named(node).orElse(around) : around;
    return switch (node) {
      case Node.Mapping object ->
          new Node.Mapping(
              object.entries().stream().map(entry -> located(entry, span, depth)).toList(), span);
      case Node.Sequence list ->
          new Node.Sequence(
              list.items().stream().map(item -> located(item, span, depth + 1)).toList(), span);
      case Node.Text text -> new Node.Text(text.text(), span);
      case Node.Int number -> new Node.Int(number.digits(), number.text(), span);
      case Node.Real number -> new Node.Real(number.value(), number.text(), span);
      case Node.Bool bool -> new Node.Bool(bool.value(), bool.text(), span);
      case Node.Scalar _ -> new Node.Null(span);
    };
  }

  private Node.Entry located(Node.Entry entry, Span owner, int depth) {
    Span key =
        switch (depth) {
          case 0 ->
              entry.name().equals("seed_config")
                  ? find("(with_seed_dataset)", 0, code.length()).orElse(owner)
                  : owner;
          case 2 ->
              owner.equals(Span.START)
                  ? owner
                  : find(
                          "\\b(" + Pattern.quote(entry.name()) + ") *=",
                          owner.start(),
                          owner.start() + FARTHEST_BYTES)
                      .filter(_ -> !entry.name().matches("name|alias"))
                      .orElse(owner);
          default -> owner;
        };
    Span value =
        depth == 2 && entry.value() instanceof Node.Text text && !key.equals(owner)
            ? written(text.text(), key).orElse(key)
            : key;
    return new Node.Entry(
        (Node.Scalar) located(entry.key(), key, -1), located(entry.value(), value, depth + 1));
  }

  private Optional<Span> named(Node item) {
    return Stream.of("name", "alias", "tool_alias")
        .filter(key -> item.string(key) != null)
        .limit(1)
        .flatMap(key ->
            find(
                "\\b"
                    + key
                    + " *= *[\"']("
                    + Pattern.quote(asBytes(requireNonNull(item.string(key))))
                    + ")[\"']",
                0,
                code.length())
                .stream())
        .findFirst();
  }

  /** From the text's first line to its last. It is after its key, or else in a constant. */
  private Optional<Span> written(String text, Span key) {
    List<String> lines = asBytes(text).strip().lines().toList();
    if (lines.isEmpty()) {
      return Optional.empty();
    }
    String first =
        lines.getFirst().substring(0, Math.min(SEARCHED_BYTES, lines.getFirst().length()));
    String last = lines.getLast().substring(Math.max(0, lines.getLast().length() - SEARCHED_BYTES));
    int near =
        code.indexOf(
            first,
            key.end(),
            Math.min(code.length(), key.end() + 2 * SEARCHED_BYTES + first.length()));
    int start = near < 0 && first.length() == SEARCHED_BYTES ? code.indexOf(first) : near;
    int end = start < 0 ? -1 : code.indexOf(last, start);
    return end < 0 ? Optional.empty() : Optional.of(new Span(start, end + last.length()));
  }

  private Optional<Span> find(String pattern, int from, int to) {
    Matcher found =
        Pattern.compile(pattern).matcher(code).region(from, Math.min(to, code.length()));
    return found.find() ? Optional.of(new Span(found.start(1), found.end(1))) : Optional.empty();
  }

  private static String asBytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}
