package dev.plumbline.resolve;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.VariableName;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import dev.plumbline.text.SecretNames;
import dev.plumbline.text.SecretReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * The places where a job fills in {@code ${secret:NAME}}. None of them reaches a prompt or a row.
 */
public final class SecretPlaces {
  private static final Pattern IN_RUN_FILE =
      Pattern.compile(
          "/deployments/\\d+(?:/authored)?/server/(?:command|extra_args)/\\d+"
              + "|(?:/invocation(?:/authored)?)?/mcp_providers/\\d+/(?:args/\\d+|endpoint)");
  private static final Pattern IN_REQUESTS =
      Pattern.compile(
          "(?s).*/(?:(?:inference_parameters|(?:hosted_model_)?providers/\\d+)/extra_(?:body|headers)/.*|validator_params/endpoint_url)");

  /**
   * A builder's settings, including a plugin's, as opposed to the data that the builder contains.
   */
  private static final Pattern BUILDER_SETTING =
      Pattern.compile(
          "(?s)(?:/builder(?:/inline)?)?(?:/data_designer)?/(?:seed_config|model_configs|columns|processors)/"
              + "(?!\\d+/(?:params|conditional_params|scores|template|output_format|skip)/).*");

  private SecretPlaces() {}

  public static boolean takesReference(Place place) {
    String pointer = place.pointer();
    return IN_RUN_FILE.matcher(pointer).matches()
        || IN_REQUESTS.matcher(pointer).matches()
        || (BUILDER_SETTING.matcher(pointer).matches() && SecretNames.isSecretName(place.key()));
  }

  /** Data Designer reads the token of a seed on the Hub from the variable that it names. */
  public static boolean namesVariable(Place place) {
    return place.pointer().endsWith("/seed_config/source/token")
        && place.spelling().matches("[A-Z]+(?:_[A-Z]+)*(?:_\\d{1,2})?");
  }

  /** The variables that a file, or a part of one, refers to. */
  public static List<Located<VariableName>> variablesIn(Place tree) {
    List<Located<VariableName>> uses = new ArrayList<>();
    Walk.strings(
        tree,
        _ -> true,
        (text, place) -> {
          List<String> names = SecretReference.variablesIn(text.text());
          if (!names.isEmpty() && takesReference(place)) {
            names.forEach(name -> uses.add(new Located<>(new VariableName(name), place)));
          } else if (place.key().equals("token")
              && text.equals(place.node())
              && namesVariable(place)) {
            uses.add(new Located<>(new VariableName(text.text()), place));
          }
        });
    return uses;
  }

  /** The tree with each reference filled in. Never store or show the result. */
  public static Node filled(Place tree, UnaryOperator<String> valueOf) {
    return switch (requireNonNull(tree.node())) {
      case Node.Text text when text.text().contains("${") && takesReference(tree) ->
          Node.of(SecretReference.replace(text.text(), valueOf));
      case Node.Scalar scalar -> scalar;
      case Node.Sequence _ -> Node.of(tree.items(), item -> filled(item, valueOf));
      case Node.Mapping object ->
          new Node.Mapping(
              object.entries().stream()
                  .map(entry -> new Node.Entry(entry.key(), filled(tree.at(entry.name()), valueOf)))
                  .toList(),
              object.span());
    };
  }
}
