package dev.plumbline.wire;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Strictness;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Turns JSON Schemas into Python's {@code TypedDict}s. An object without a name is named after its
 * place.
 */
final class PythonTypes {
  private static final String HEADER =
      """
      ""\"The messages between Java and the worker.

      Generated from the Java package `wire`, which explains them. Change them there, and run `mvn verify -Dgolden.update`.
      ""\"

      from typing import Any, Literal, TypedDict
      """;
  private static final Map<String, String> SCALARS =
      Map.of(
          "string", "str", "integer", "int", "number", "float", "boolean", "bool", "null", "None");

  private final Map<String, String> definitions = new LinkedHashMap<>();

  void define(String name, Shape<?> shape) {
    alias(className(name), typeOf(shape.schema(Strictness.STORED), className(name)));
  }

  String text() {
    return HEADER
        + definitions.values().stream().map(each -> "\n\n" + each).collect(Collectors.joining());
  }

  static String className(String words) {
    return Pattern.compile("(?:^|_)(.)")
        .matcher(words)
        .replaceAll(each -> each.group(1).toUpperCase(Locale.ROOT));
  }

  private String typeOf(Node schema, String place) {
    String anchor = schema.string("$anchor");
    return anchor == null
        ? structureOf(schema, place)
        : alias(className(anchor), structureOf(schema, className(anchor)));
  }

  private String structureOf(Node schema, String name) {
    if (schema.get("anyOf") instanceof Node.Sequence choices) {
      List<Node> items = choices.items();
      boolean isNumbered =
          items.stream().filter(each -> each.get("properties") != null).count() > 1;
      return IntStream.range(0, items.size())
          .mapToObj(i -> typeOf(items.get(i), isNumbered ? name + (i + 1) : name))
          .collect(Collectors.joining(" | "));
    }
    if (schema.get("enum") instanceof Node.Sequence words) {
      return "Literal["
          + words.items().stream()
              .map(word -> Canonical.COMPACT.text(word).strip())
              .collect(Collectors.joining(", "))
          + "]";
    }
    if (schema.get("properties") instanceof Node.Mapping keys) {
      return typedDict(name, keys.entries(), ((Node.Sequence) schema.get("required")).items());
    }
    return switch (schema.string("type")) {
      case "array" -> "list[" + typeOf(schema.get("items"), name + "Item") + "]";
      case "object" ->
          "dict[str, "
              + (schema.get("additionalProperties") instanceof Node.Mapping value
                  ? typeOf(value, name + "Value")
                  : "Any")
              + "]";
      default -> requireNonNull(SCALARS.get(schema.string("type")));
    };
  }

  /** Python 3.10 has no {@code NotRequired}, so the optional keys are in a base class. */
  private String typedDict(String name, List<Node.Entry> keys, List<Node> required) {
    Set<String> needed =
        required.stream().map(each -> ((Node.Text) each).text()).collect(Collectors.toSet());
    Map<Boolean, String> lines =
        keys.stream()
            .collect(
                Collectors.partitioningBy(
                    key -> needed.contains(key.name()),
                    Collectors.mapping(
                        key ->
                            "    "
                                + key.name()
                                + ": "
                                + typeOf(key.value(), name + className(key.name()))
                                + "\n",
                        Collectors.joining())));
    String base = lines.get(false).isEmpty() ? "TypedDict" : "_Optional" + name;
    if (!lines.get(false).isEmpty()) {
      add(base, "class " + base + "(TypedDict, total=False):\n" + lines.get(false));
    }
    add(
        name,
        "class "
            + name
            + "("
            + base
            + "):\n"
            + (lines.get(true).isEmpty() ? "    pass\n" : lines.get(true)));
    return name;
  }

  private String alias(String name, String type) {
    if (!type.equals(name)) {
      add(name, name + " = " + type + "\n");
    }
    return name;
  }

  private void add(String name, String definition) {
    assertThat(definitions.computeIfAbsent(name, _ -> definition))
        .as("two types have the name %s", name)
        .isEqualTo(definition);
  }
}
