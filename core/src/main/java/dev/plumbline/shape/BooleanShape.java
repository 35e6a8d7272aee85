package dev.plumbline.shape;

import dev.plumbline.document.Node;

/** True or false. */
record BooleanShape() implements Shape<Boolean> {
  @Override
  public Boolean read(Node node, Place place, Reading reading) {
    if (node instanceof Node.Bool bool) {
      return bool.value();
    }
    reading.mismatch(node, place, "a boolean", "write `true` or `false`, without quotes");
    return example();
  }

  @Override
  public Node write(Boolean value) {
    return Node.of(value);
  }

  @Override
  public Boolean example() {
    return false;
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return Schemas.type("boolean").with("title", "`true` or `false`");
  }
}
