package dev.plumbline.shape;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.document.Node;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** Visits every value of a tree, parents first. */
public final class Walk {
  private Walk() {}

  public static void each(Node node, Place place, BiConsumer<Node, Place> visitor) {
    pruning(
        node,
        place,
        (next, at) -> {
          visitor.accept(next, at);
          return true;
        });
  }

  /** Goes below a value only if the visitor returns true for it. */
  public static void pruning(Node node, Place place, BiPredicate<Node, Place> visitor) {
    if (!visitor.test(node, place)) {
      return;
    }
    if (node instanceof Node.Mapping mapping) {
      for (Node.Entry entry : mapping.entries()) {
        pruning(entry.value(), place.at(entry.name()), visitor);
      }
    } else if (node instanceof Node.Sequence list) {
      for (int i = 0; i < list.items().size(); i++) {
        pruning(list.items().get(i), place.at(i), visitor);
      }
    }
  }

  /** Visits each string and each key. Skips everything below a place that {@code enter} rejects. */
  public static void strings(
      Place tree, Predicate<Place> enter, BiConsumer<Node.Text, Place> visitor) {
    pruning(
        requireNonNullElse(tree.node(), Node.Null.VALUE),
        tree,
        (node, place) -> {
          if (node instanceof Node.Text text) {
            visitor.accept(text, place);
          }
          if (!enter.test(place)) {
            return false;
          }
          if (node instanceof Node.Mapping mapping) {
            for (Node.Entry entry : mapping.entries()) {
              if (entry.key() instanceof Node.Text key) {
                visitor.accept(key, place.at(entry.name()));
              }
            }
          }
          return true;
        });
  }
}
