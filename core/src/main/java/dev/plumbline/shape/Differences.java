package dev.plumbline.shape;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.text.Words;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the places where a file differs from its expected value. */
public final class Differences {
  private Differences() {}

  /** Receives one difference, with a description of each side. */
  @FunctionalInterface
  public interface Listener {
    void differs(Place place, String expected, String found);
  }

  /** Stops once {@code findings} is full. */
  public static void each(Node expected, Place place, Findings findings, Listener listener) {
    compare(expected, place.node(), place, findings, listener);
  }

  private static void compare(
      @Nullable Node expected,
      @Nullable Node found,
      Place place,
      Findings findings,
      Listener listener) {
    if (expected instanceof Node.Mapping wanted && found instanceof Node.Mapping actual) {
      Map<String, Node> rest = new LinkedHashMap<>();
      actual.entries().forEach(entry -> rest.putIfAbsent(entry.name(), entry.value()));
      for (Node.Entry entry : wanted.entries()) {
        compare(
            entry.value(), rest.remove(entry.name()), place.at(entry.name()), findings, listener);
      }
      rest.forEach((name, extra) -> compare(null, extra, place.at(name), findings, listener));
    } else if (expected instanceof Node.Sequence wanted
        && found instanceof Node.Sequence actual
        && wanted.items().size() == actual.items().size()) {
      for (int i = 0; i < wanted.items().size() && !findings.isFull(); i++) {
        compare(wanted.items().get(i), actual.items().get(i), place.at(i), findings, listener);
      }
    } else if (!describe(expected).equals(describe(found))) {
      listener.differs(place, describe(expected), describe(found));
    }
  }

  /** The description of a scalar is exact, because scalars are compared by their descriptions. */
  private static String describe(@Nullable Node node) {
    return switch (node) {
      case null -> "absent";
      case Node.Mapping _ -> "an object";
      case Node.Sequence list -> "a list of " + Words.count(list.items().size(), "item");
      case Node.Foreign foreign -> foreign.kind();
      case Node.Scalar scalar -> Canonical.COMPACT.text(scalar);
    };
  }
}
