package dev.plumbline.shape;

import dev.plumbline.document.Node;
import java.util.List;

/** Pieces of JSON Schema. */
public final class Schemas {
  private Schemas() {}

  /** The schema of a whole file, for editors and other programs. */
  public static Node.Mapping document(String title, Shape<?> shape, Strictness strictness) {
    return shape
        .schema(strictness)
        .with("$schema", "https://json-schema.org/draft/2020-12/schema")
        .with("title", title);
  }

  static Node.Mapping type(String... types) {
    return Node.Mapping.EMPTY.with(
        "type", types.length == 1 ? Node.of(types[0]) : Node.of(List.of(types), Node::of));
  }

  static Node.Mapping anyOf(List<Node.Mapping> schemas) {
    return Node.Mapping.EMPTY.with("anyOf", Node.of(schemas, schema -> schema));
  }
}
