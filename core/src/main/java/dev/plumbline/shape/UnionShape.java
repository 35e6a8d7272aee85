package dev.plumbline.shape;

import dev.plumbline.document.Node;
import java.util.List;
import java.util.Optional;

/** One of several shapes, which a function picks based on the node. */
record UnionShape<T>(List<Variant<T, ?>> variants, Chooser<T> chooser) implements Shape<T> {
  interface Chooser<T> {
    /** Reports the problem itself when no variant fits. */
    Optional<Variant<T, ?>> choose(Node node, Place place, Reading reading);
  }

  @Override
  public T read(Node node, Place place, Reading reading) {
    Optional<Variant<T, ?>> variant = chooser.choose(node, place, reading);
    if (variant.isEmpty()) {
      reading.findings().markInvalid(place);
      return example();
    }
    return variant.get().shape().read(node, place, reading);
  }

  @Override
  public Node write(T value) {
    for (Variant<T, ?> variant : variants) {
      if (variant.type().isInstance(value)) {
        return variant.write(value);
      }
    }
    throw new IllegalArgumentException("no variant for " + value.getClass());
  }

  @Override
  public T example() {
    return variants.getFirst().shape().example();
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return Schemas.anyOf(variants.stream().map(v -> v.shape().schema(strictness)).toList());
  }
}
