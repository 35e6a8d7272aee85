package dev.plumbline.resolve;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import dev.plumbline.text.Characters;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The order of a builder's keys, where it changes the rows. A plan's bytes sort every key, so the
 * plan lists these beside the builder: each object's JSON Pointer, with its keys as written. A
 * judge's option that was written as an integer is listed as one.
 */
public final class KeyOrder {
  /**
   * Objects that are passed unchanged to a prompt or a server, or whose keys are tried in order.
   */
  private static final Pattern MEANINGFUL =
      Pattern.compile(
          "(?s)/columns/\\d+/(output_format(/.*)?|conditional_params|scores/\\d+/options)"
              + "|/processors/\\d+/template(/.*)?"
              + "|/model_configs/\\d+/inference_parameters/extra_body/.*/properties");

  private static final Set<String> KNOWN_TYPES =
      Set.of(
          "drop_columns",
          "embedding",
          "expression",
          "image",
          "llm-code",
          "llm-judge",
          "llm-structured",
          "llm-text",
          "sampler",
          "schema_transform",
          "seed-dataset",
          "validation");

  private KeyOrder() {}

  /** Null if sorting the keys changes nothing. */
  public static Node.@Nullable Mapping of(Builder builder) {
    Node body = requireNonNull(builder.body().node());
    List<Node.Entry> orders = new ArrayList<>();
    Walk.each(
        body,
        Place.root(builder.root().source(), body),
        (node, place) -> {
          if (node instanceof Node.Mapping object
              && !survivesSorting(object)
              && (MEANINGFUL.matcher(place.pointer()).matches() || isSettingOfPlugin(place))) {
            orders.add(
                new Node.Entry(
                    new Node.Text(place.pointer(), Span.START),
                    Node.of(object.entries(), Node.Entry::key)));
          }
        });
    return orders.isEmpty() ? null : new Node.Mapping(orders, Span.START);
  }

  /** Whether each listed object is in this builder, with exactly the listed keys. */
  public static boolean fits(Node.Mapping order, Builder builder) {
    return order.entries().stream()
        .allMatch(listed ->
            builder.body().following(listed.name()).node() instanceof Node.Mapping object
                && keys(listed.value()).stream()
                    .map(Node.Scalar::text)
                    .sorted()
                    .toList()
                    .equals(object.entries().stream().map(Node.Entry::name).sorted().toList()));
  }

  /**
   * The builder's configuration with its keys in their written order. {@code order} must match the
   * builder.
   */
  public static Node restore(Node.Mapping order, Builder builder) {
    return restore(order, requireNonNull(builder.body().node()), "");
  }

  private static Node restore(Node.Mapping order, Node node, String pointer) {
    return switch (node) {
      case Node.Mapping object -> {
        Node listed = order.get(pointer);
        List<Node.Scalar> keys =
            listed == null ? object.entries().stream().map(Node.Entry::key).toList() : keys(listed);
        yield new Node.Mapping(
            keys.stream()
                .map(key ->
                    new Node.Entry(
                        key,
                        restore(
                            order,
                            requireNonNull(object.entry(key.text())).value(),
                            pointer + "/" + Place.escape(key.text()))))
                .toList(),
            object.span());
      }
      case Node.Sequence list ->
          new Node.Sequence(
              IntStream.range(0, list.items().size())
                  .mapToObj(i -> restore(order, list.items().get(i), pointer + "/" + i))
                  .toList(),
              list.span());
      case Node.Scalar _ -> node;
    };
  }

  private static List<Node.Scalar> keys(Node listed) {
    return listed instanceof Node.Sequence list
        ? list.items().stream()
            .filter(Node.Scalar.class::isInstance)
            .map(Node.Scalar.class::cast)
            .toList()
        : List.of();
  }

  private static boolean survivesSorting(Node.Mapping object) {
    List<String> names = object.entries().stream().map(Node.Entry::name).toList();
    return object.entries().stream().allMatch(entry -> entry.key() instanceof Node.Text)
        && names.equals(names.stream().sorted(Characters.CODE_POINT_ORDER).toList());
  }

  /** Nothing is known of what a plugin does with an object, so its order is kept. */
  private static boolean isSettingOfPlugin(Place place) {
    for (Place owner = place.parent(); owner != null; owner = owner.parent()) {
      if (owner.pointer().matches("/(columns|processors)/\\d+")) {
        return !KNOWN_TYPES.contains(
            owner.at("column_type").spelling() + owner.at("processor_type").spelling());
      }
    }
    return false;
  }
}
