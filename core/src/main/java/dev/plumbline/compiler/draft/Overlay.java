package dev.plumbline.compiler.draft;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.document.Node;
import dev.plumbline.shape.Place;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lays one tree over another. Every value keeps its position in its file, so a finding is on the
 * line that the user wrote.
 */
final class Overlay {
  private Overlay() {}

  /** Mappings merge key by key. Any other value replaces the one below it. */
  static Node merged(@Nullable Node below, Node above) {
    if (!(below instanceof Node.Mapping lower && above instanceof Node.Mapping upper)) {
      return above;
    }
    Map<String, Node.Entry> entries = new LinkedHashMap<>();
    lower.entries().forEach(each -> entries.put(each.name(), each));
    upper
        .entries()
        .forEach(each ->
            entries.put(
                each.name(),
                new Node.Entry(each.key(), merged(lower.get(each.name()), each.value()))));
    return new Node.Mapping(List.copyOf(entries.values()), upper.span());
  }

  /**
   * Sets the value at a JSON Pointer, unless a value above it is no mapping. A new key is shown
   * where its owner is.
   */
  static Node with(Node tree, String pointer, Node value) {
    return changed(tree, Place.steps(pointer), value);
  }

  static Node without(Node tree, String... pointers) {
    Node left = tree;
    for (String pointer : pointers) {
      left = changed(left, Place.steps(pointer), null);
    }
    return left;
  }

  private static Node changed(Node tree, List<String> steps, @Nullable Node value) {
    String key = steps.getFirst();
    if (!(tree instanceof Node.Mapping owner) || (value == null && owner.entry(key) == null)) {
      return tree;
    }
    Node next =
        steps.size() == 1
            ? value
            : changed(
                requireNonNullElse(owner.get(key), new Node.Mapping(List.of(), owner.span())),
                steps.subList(1, steps.size()),
                value);
    if (next == null) {
      return owner.without(key);
    }
    return new Node.Mapping(
        owner.entry(key) == null
            ? Stream.concat(
                    owner.entries().stream(),
                    Stream.of(new Node.Entry(new Node.Text(key, owner.span()), next)))
                .toList()
            : owner.entries().stream()
                .map(each -> each.name().equals(key) ? new Node.Entry(each.key(), next) : each)
                .toList(),
        owner.span());
  }
}
