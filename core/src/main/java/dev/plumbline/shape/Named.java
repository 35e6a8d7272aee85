package dev.plumbline.shape;

import dev.plumbline.document.Node;

/** A shape whose schema has a name for generated code. */
record Named<T>(Shape<T> inner, String name) implements Shape<T> {
  @Override
  public T read(Node node, Place place, Reading reading) {
    return inner.read(node, place, reading);
  }

  @Override
  public Node write(T value) {
    return inner.write(value);
  }

  @Override
  public T example() {
    return inner.example();
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return inner.schema(strictness).with("$anchor", name);
  }
}
