package dev.plumbline.cli;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Severity;
import dev.plumbline.document.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The manual says what the code does. */
class ManualTest {
  private static final Path DOCS = Golden.REPOSITORY.resolve("docs");

  @Test
  void everyCodeAndNoOtherIsExplained() throws IOException {
    assertThat(
            Files.readAllLines(DOCS.resolve("diagnostics.md")).stream()
                .filter(line -> line.startsWith("### ")))
        .containsExactlyElementsOf(Stream.of(Code.values()).map(code -> "### " + code).toList());
    for (Code code : Code.values()) {
      assertThat(ExplainCommand.explanation(code)).hasSizeGreaterThan(20);
      assertThat(ExplainCommand.explanation(code).startsWith("A warning."))
          .as(code.toString())
          .isEqualTo(code.severity() == Severity.WARNING);
      assertThat(ExplainCommand.explanation(code).startsWith("Can be allowed."))
          .as(code.toString())
          .isEqualTo(code.severity() == Severity.ALLOWABLE);
    }
  }

  @ParameterizedTest
  @CsvSource({"run,run-file.md", "profile,profile.md", "lock,lock.md", "benchmark,sizing.md"})
  void tableOfKeysFollowsTheDeclarations(String kind, String page) throws IOException {
    String heading = "\n## Keys\n";
    String text = Files.readString(DOCS.resolve(page));
    StringBuilder table =
        new StringBuilder(
            "\nGenerated from the declarations, like `plumb schema "
                + kind
                + "`.\n\n| Key | Value | If absent | Meaning |\n| --- | --- | --- | --- |\n");
    rows("", SchemaCommand.schema(kind), table);

    Golden.assertMatches(
        DOCS.resolve(page), text.substring(0, text.indexOf(heading)) + heading + table);
  }

  /**
   * A {@code console} block is one command, and then what it prints, with "..." for what is left
   * out.
   */
  @Test
  void readmeShowsRealOutput() throws IOException {
    Matcher block =
        Pattern.compile("(?s)```console\n\\$ \\./plumb ([^\n]*)\n(.*?)```")
            .matcher(Files.readString(Golden.REPOSITORY.resolve("README.md")));
    int blocks = 0;
    for (; block.find(); blocks++) {
      Invocation done = Invocation.of(Golden.REPOSITORY, block.group(1));
      assertThat(block.group(2).lines().count()).isGreaterThan(5);
      assertThat(done.err() + done.out())
          .containsSubsequence(block.group(2).split("(?m)^\\.\\.\\.\n", -1));
    }
    assertThat(blocks).isPositive();
  }

  private static void rows(String prefix, Node schema, StringBuilder table) {
    for (Node variant : variants(schema)) {
      if (variant.get("properties") instanceof Node.Mapping properties) {
        for (Node.Entry field : properties.entries()) {
          boolean required =
              ((Node.Sequence) variant.get("required")).items().contains(Node.of(field.name()));
          String absent =
              field.value().get("default") instanceof Node.Scalar value
                  ? "`" + value.text() + "`"
                  : "";
          String meaning = requireNonNullElse(field.value().string("description"), "");
          table
              .append(
                  String.join(
                      " | ",
                      "| `" + prefix + field.name() + "`",
                      kind(field.value()),
                      required ? "required" : absent,
                      meaning))
              .append(" |\n");
          rows(prefix + field.name() + ".", field.value(), table);
        }
      } else if (variant.get("items") != null) {
        rows(prefix.replaceFirst("\\.$", "[]."), variant.get("items"), table);
      } else if (variant.get("additionalProperties") instanceof Node.Mapping values) {
        rows(prefix + "*.", values, table);
      }
    }
  }

  /** Those with no title and no members are only looser spellings of another. */
  private static String kind(Node schema) {
    Set<String> kinds = new LinkedHashSet<>();
    for (Node variant : variants(schema)) {
      if (variant.get("properties") != null) {
        kinds.add("an object");
      } else if (variant.get("items") != null) {
        kinds.add("a list, each " + kind(variant.get("items")));
      } else if (variant.get("additionalProperties") != null) {
        String value = kind(variant.get("additionalProperties"));
        kinds.add("a map, each value " + (value.contains(", or ") ? "(" + value + ")" : value));
      } else if (variant.string("title") != null) {
        kinds.add(variant.string("title").replaceFirst("^a plain name: .*", "a name"));
      }
    }
    return String.join(", or ", kinds);
  }

  private static List<Node> variants(Node schema) {
    return schema.get("anyOf") instanceof Node.Sequence any
        ? any.items().stream().flatMap(each -> variants(each).stream()).toList()
        : List.of(schema);
  }
}
