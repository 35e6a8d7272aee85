package dev.plumbline.shape;

import dev.plumbline.document.Node;
import java.util.List;
import java.util.function.Function;

/** One declared field of records of type {@code R}. */
record Field<R>(
    Node.Text key,
    String doc,
    Presence presence,
    Node fallback,
    Shape<?> shape,
    Function<R, Node> writer) {

  String name() {
    return key.text();
  }

  enum Presence {
    REQUIRED,
    DEFAULTED,
    NULLABLE,
    OMITTED;

    boolean isRequired(Strictness strictness) {
      return this == REQUIRED || (strictness == Strictness.STORED && this != OMITTED);
    }

    boolean allowsNull(Strictness strictness) {
      return this == NULLABLE || (this == OMITTED && strictness == Strictness.AUTHORED);
    }
  }

  Node.Mapping schema(Strictness strictness) {
    Node.Mapping schema = shape.schema(strictness);
    if (presence.allowsNull(strictness)) {
      schema = Schemas.anyOf(List.of(schema, Schemas.type("null")));
    }
    if (!presence.isRequired(strictness)
        && fallback instanceof Node.Scalar
        && !(fallback instanceof Node.Null)) {
      schema = schema.with("default", fallback);
    }
    return doc.isEmpty() ? schema : schema.with("description", doc);
  }
}
