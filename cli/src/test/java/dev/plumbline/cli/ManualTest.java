package dev.plumbline.cli;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Severity;
import dev.plumbline.document.Node;
import dev.plumbline.runner.system.Packaged;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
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
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)]+)\\)");
  private static final Pattern MENTION = Pattern.compile("\\b(docs/[\\w/-]+\\.md(#[\\w-]+)?)");

  @Test
  void everyCodeAndNoOtherIsExplained() {
    assertThat(Packaged.text("diagnostics.md").lines().filter(line -> line.startsWith("### ")))
        .containsExactlyElementsOf(Stream.of(Code.values()).map(code -> "### " + code).toList());
    for (Code code : Code.values()) {
      assertThat(ExplainCommand.explanation(code)).hasSizeGreaterThan(20).doesNotContain("](");
      assertThat(ExplainCommand.explanation(code).startsWith("A warning."))
          .as(code.toString())
          .isEqualTo(code.severity() == Severity.WARNING);
      assertThat(ExplainCommand.explanation(code).startsWith("Can be allowed."))
          .as(code.toString())
          .isEqualTo(code.severity() == Severity.ALLOWABLE);
    }
  }

  @ParameterizedTest
  @CsvSource({"run,run-file.md", "profile,profile.md", "benchmark,sizing.md"})
  void tableOfKeysFollowsTheDeclarations(String kind, String page) throws IOException {
    String heading = "\n## Keys\n";
    String text = Files.readString(DOCS.resolve(page));
    StringBuilder table =
        new StringBuilder(
            "\n`plumb schema "
                + kind
                + "` prints these keys as JSON Schema.\n\n| Key | Value | If absent | Meaning |\n| --- | --- | --- | --- |\n");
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

  @Test
  void linksLeadToFilesAndHeadings() throws IOException {
    List<Path> pages = new ArrayList<>(files("docs", ".md"));
    pages.addAll(files("README.md", ""));
    pages.addAll(files("CHANGELOG.md", ""));
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      for (String target : find(LINK, page)) {
        if (!exists(
            page.getParent(), (target.startsWith("#") ? page.getFileName() : "") + target)) {
          broken.add(page + ": " + target);
        }
      }
    }
    assertThat(pages).contains(DOCS.resolve("dev/architecture.md"));
    assertThat(broken).isEmpty();
  }

  @Test
  void pagesThatExplanationsAndExamplesNameExist() throws IOException {
    List<String> targets =
        new ArrayList<>(
            find(MENTION, Golden.REPOSITORY.resolve("cli/src/main/resources/diagnostics.md")));
    for (Path example : files("examples", ".yaml")) {
      targets.addAll(find(MENTION, example));
    }
    assertThat(targets).isNotEmpty();
    for (String target : targets) {
      assertThat(exists(Golden.REPOSITORY, target)).as(target).isTrue();
    }
  }

  private static List<Path> files(String root, String suffix) throws IOException {
    try (Stream<Path> files = Files.walk(Golden.REPOSITORY.resolve(root))) {
      return files.filter(file -> file.toString().endsWith(suffix)).toList();
    }
  }

  private static List<String> find(Pattern pattern, Path file) throws IOException {
    return pattern.matcher(prose(file)).results().map(match -> match.group(1)).toList();
  }

  /** The file's text without its blocks of code, where a comment would look like a heading. */
  private static String prose(Path file) throws IOException {
    return Files.readString(file).replaceAll("(?s)```.*?```", "");
  }

  /** {@code target} is a relative path, which may end in the anchor of a heading. */
  private static boolean exists(Path folder, String target) throws IOException {
    String[] parts = target.split("#", 2);
    Path file = folder.resolve(parts[0]);
    return Files.exists(file)
        && (parts.length == 1
            || prose(file)
                .lines()
                .anyMatch(line -> line.startsWith("#") && anchor(line).equals(parts[1])));
  }

  /** The anchor that GitHub gives to a heading. */
  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").strip().replace(' ', '-');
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
