package dev.plumbline.checks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.parse.JsonReader;
import dev.plumbline.parse.Malformed;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import dev.plumbline.text.Secrets;
import java.util.ArrayList;
import java.util.List;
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

  static void inBuilder(Builder builder, Findings findings) {
    find(
        builder.root(),
        place -> {
          findings.conceal(place);
          findings
              .report(
                  SecretChecks.ruleFor(place.key(), Code.SECRET_IN_BUILDER),
                  place,
                  "{} is named like a secret and has a value, and the builder is stored with the run",
                  place.name())
              .atKey()
              .help(
                  "remove the value; a hosted provider takes its key from the variable that its `api_key` names");
        });
  }

  static boolean inJson(String text) {
    if (!text.strip().startsWith("{") && !text.strip().startsWith("[")) {
      return false;
    }
    try {
      Source source = Source.of("", text);
      List<Place> found = new ArrayList<>();
      find(Place.root(source, JsonReader.read(source.bytes(), Limits.FILE)), found::add);
      return !found.isEmpty();
    } catch (Malformed _) {
      return false;
    }
  }

  static void find(Place tree, Consumer<Place> found) {
    Walk.pruning(
        requireNonNullElse(tree.node(), Node.Null.VALUE),
        tree,
        (node, place) -> {
          boolean isSecret =
              !place.isSame(tree)
                  && !(node instanceof Node.Null)
                  && Secrets.isSecretKey(place.key())
                  && !namesData(node, requireNonNull(place.parent()));
          if (isSecret) {
            found.accept(place);
          }
          return !isSecret;
        });
  }

  private static boolean namesData(Node value, Place object) {
    String pointer = object.pointer();
    boolean inSchema = SCHEMA_FIELDS.contains(object.key());
    return (inSchema && value instanceof Node.Mapping) || LABELS.matcher(pointer).matches();
  }
}
