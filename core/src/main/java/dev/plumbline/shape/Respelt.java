package dev.plumbline.shape;

import dev.plumbline.document.Node;
import java.util.List;
import java.util.function.UnaryOperator;

/** A shape that also accepts other forms from the user, and first converts them to its own form. */
record Respelt<T>(Shape<T> inner, UnaryOperator<Node> respell, List<String> otherTypes)
    implements Shape<T> {

  @Override
  public T read(Node node, Place place, Reading reading) {
    return inner.read(reading.isAuthored() ? respell.apply(node) : node, place, reading);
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
    Node.Mapping own = inner.schema(strictness);
    return strictness == Strictness.STORED
        ? own
        : Schemas.anyOf(List.of(own, Schemas.type(otherTypes.toArray(String[]::new))));
  }
}
