package dev.plumbline.shape;

import dev.plumbline.document.Node;
import java.util.Map;
import java.util.function.Function;

/** A shape that reads as another does, and then converts or checks the value. */
record Adapted<T, U>(Shape<T> inner, Step<T, U> step, U example, Function<U, T> unwrap)
    implements Shape<U> {

  interface Step<T, U> {
    U apply(T value, Place place, Findings findings);
  }

  @Override
  public U read(Node node, Place place, Reading reading) {
    return step.apply(inner.read(node, place, reading), place, reading.findings());
  }

  @Override
  public Node write(U value) {
    return inner.write(unwrap.apply(value));
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return inner.schema(strictness);
  }

  @Override
  public Map<String, Shape<?>> members() {
    return inner.members();
  }
}
