package dev.plumbline.shape;

import dev.plumbline.document.Node;
import java.util.List;

/** One subtype of a sealed type, with its shape and the words that select it. */
public record Variant<T, V extends T>(Class<V> type, Shape<V> shape, List<String> tags) {
  public static <T, V extends T> Variant<T, V> of(Class<V> type, Shape<V> shape, String... tags) {
    return new Variant<>(type, shape, List.of(tags));
  }

  Node write(T value) {
    return shape.write(type.cast(value));
  }
}
