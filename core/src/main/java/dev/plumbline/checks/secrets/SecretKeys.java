package dev.plumbline.checks.secrets;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.parse.JsonReader;
import dev.plumbline.parse.Malformed;
import dev.plumbline.resolve.SecretPlaces;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import dev.plumbline.text.SecretNames;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Finds values under keys that are named like secrets, in free-form data. */
final class SecretKeys {
  /** Keys of a JSON Schema whose own keys name the fields of generated data. */
  private static final Set<String> SCHEMA_FIELDS =
      Set.of("properties", "patternProperties", "$defs", "definitions");

  /** Parts of a column or processor whose keys are labels in the data, and not settings. */
  private static final Pattern LABELS =
      Pattern.compile(
          ".*/(?:columns/\\d+/(?:(?:params|conditional_params/[^/]*)/values|conditional_params|scores/\\d+/options)"
              + "|processors/\\d+/template(?:/.*)?)");

  private SecretKeys() {}

  static void inJson(String text, Consumer<Place> found) {
    if (text.startsWith("{") || text.startsWith("[")) {
      try {
        Source source = Source.of("", text);
        find(Place.root(source, JsonReader.read(source.bytes(), Limits.FILE)), found);
      } catch (Malformed _) {
        // Not JSON, only text, which has already been scanned as text.
      }
    }
  }

  static void find(Place tree, Consumer<Place> found) {
    Walk.pruning(
        requireNonNullElse(tree.node(), Node.Null.VALUE),
        tree,
        (node, place) -> {
          boolean isSecret =
              !place.isSame(tree)
                  && SecretNames.isSecretName(place.key())
                  && holdsSecret(place.key(), node)
                  && !SecretPlaces.namesVariable(place)
                  && !namesData(node, requireNonNull(place.parent()));
          if (isSecret) {
            found.accept(place);
          }
          return !isSecret;
        });
  }

  private static boolean holdsSecret(String key, Node value) {
    return switch (value) {
      case Node.Null _ -> false;
      case Node.Scalar scalar -> SecretNames.isSecretData(key, scalar.text());
      case Node.Sequence list -> list.items().stream().anyMatch(item -> holdsSecret(key, item));
      case Node.Mapping object ->
          object.entries().stream().anyMatch(entry -> holdsSecret(key, entry.value()));
    };
  }

  private static boolean namesData(Node value, Place object) {
    String pointer = object.pointer();
    boolean inSchema = SCHEMA_FIELDS.contains(object.key());
    return (inSchema && value instanceof Node.Mapping) || LABELS.matcher(pointer).matches();
  }
}
