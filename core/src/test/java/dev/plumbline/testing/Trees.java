package dev.plumbline.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Source;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.parse.Malformed;
import dev.plumbline.parse.YamlReader;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Builds and edits nodes for tests. */
public final class Trees {
  private Trees() {}

  public static Node yaml(String text) {
    try {
      return YamlReader.read(text.getBytes(UTF_8), Limits.FILE);
    } catch (Malformed malformed) {
      throw new AssertionError(text, malformed);
    }
  }

  public static String json(Node node) {
    return Canonical.COMPACT.text(node);
  }

  public static Node at(Node tree, String pointer) {
    Node node = tree;
    for (String step : steps(pointer)) {
      node =
          node instanceof Node.Sequence list
              ? list.items().get(Integer.parseInt(step))
              : ((Node.Mapping) node).entry(step).value();
    }
    return node;
  }

  /** A copy with this value at the pointer, or with nothing there if it is null. */
  public static Node with(Node tree, String pointer, Node value) {
    return with(tree, steps(pointer), value);
  }

  private static Node with(Node tree, List<String> steps, Node value) {
    if (steps.isEmpty()) {
      return value;
    }
    String step = steps.getFirst();
    List<String> rest = steps.subList(1, steps.size());
    if (tree instanceof Node.Sequence list) {
      List<Node> items = new ArrayList<>(list.items());
      int index = Integer.parseInt(step);
      items.set(index, with(items.get(index), rest, value));
      items.remove(null);
      return new Node.Sequence(items, Span.START);
    }
    Node.Mapping object = (Node.Mapping) tree;
    Node child = with(requireNonNullElse(object.get(step), Node.Mapping.EMPTY), rest, value);
    return child == null ? object.without(step) : object.with(step, child);
  }

  /** Every value but the root, by pointer, parents first. */
  public static Map<String, Node> values(Node tree) {
    Map<String, Node> values = new LinkedHashMap<>();
    Walk.each(
        tree,
        Place.root(Source.of("", ""), tree),
        (node, place) -> values.put(place.pointer(), node));
    values.remove("");
    return values;
  }

  private static List<String> steps(String pointer) {
    return Stream.of(pointer.split("/", -1))
        .skip(1)
        .map(step -> step.replace("~1", "/").replace("~0", "~"))
        .toList();
  }
}
