package dev.plumbline.runner.merge;

import dev.plumbline.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the parts of a dataset card. A user's text stays text. */
final class Markdown {
  private Markdown() {}

  /** Empty if the body is. {@code level} is 1 for the title of the page. */
  static String section(int level, String title, String body) {
    return body.isEmpty() ? "" : "#".repeat(level) + " " + title + "\n\n" + body;
  }

  static String blocks(Stream<String> blocks) {
    return blocks.filter(each -> !each.isEmpty()).collect(Collectors.joining("\n\n"));
  }

  static String block(String title, String content) {
    String fence = "``" + fence(content);
    return "\n\n%s:\n\n%s\n%s\n%s".formatted(code(title), fence, content.stripTrailing(), fence);
  }

  static String table(List<String> header, List<List<String>> rows) {
    return rows.isEmpty()
        ? ""
        : Stream.concat(Stream.of(header, Collections.nCopies(header.size(), "---")), rows.stream())
            .map(row ->
                row.stream()
                    .map(cell -> cell.replace("|", "\\|"))
                    .collect(Collectors.joining(" | ", "| ", " |")))
            .collect(Collectors.joining("\n"));
  }

  /** Inside a code span, no text is taken for Markdown or HTML. */
  static String code(String text) {
    String space = text.contains("`") ? " " : "";
    return fence(text) + space + Words.printable(text) + space + fence(text);
  }

  /** One more backtick than the longest run of backticks in the text. */
  static String fence(String text) {
    return "`"
        .repeat(
            1
                + Pattern.compile("`+")
                    .matcher(text)
                    .results()
                    .mapToInt(run -> run.group().length())
                    .max()
                    .orElse(0));
  }
}
