package dev.plumbline.shape;

import dev.plumbline.document.Node;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One declared field of records of type {@code R}.
 *
 * @param alternative the key with which a user may leave out this one
 */
record Field<R>(
    Node.Text key,
    String doc,
    Presence presence,
    @Nullable String alternative,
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
    OMITTED,
    /** Required, unless a user gives its alternative, from which the compiler then derives it. */
    DERIVABLE;

    boolean isRequired(Strictness strictness) {
      return this == REQUIRED || (strictness == Strictness.STORED && this != OMITTED);
    }

    boolean isOmittedIfUnset() {
      return this == OMITTED || this == DERIVABLE;
    }

    boolean allowsNull(Strictness strictness) {
      return this == NULLABLE || (this == OMITTED && strictness == Strictness.AUTHORED);
    }
  }

  boolean isRequiredIn(Node.Mapping object, Strictness strictness) {
    return presence.isRequired(strictness) || (alternative != null && !isSet(object, alternative));
  }

  static boolean isSet(Node.Mapping object, String name) {
    return object.get(name) != null && !(object.get(name) instanceof Node.Null);
  }

  /** What {@link #isRequiredIn} asks of an object, if the field has an alternative. */
  Optional<Node> condition(Strictness strictness) {
    if (alternative == null || presence.isRequired(strictness)) {
      return Optional.empty();
    }
    Node notNull = Node.Mapping.EMPTY.with("not", Schemas.type("null"));
    return Optional.of(
        Node.Mapping.EMPTY
            .with(
                "if",
                requiring(alternative)
                    .with("properties", Node.Mapping.EMPTY.with(alternative, notNull)))
            .with("else", requiring(name())));
  }

  private static Node.Mapping requiring(String name) {
    return Node.Mapping.EMPTY.with("required", Node.of(List.of(name), Node::of));
  }

  Node.Mapping schema(Strictness strictness) {
    Node.Mapping schema = shape.schema(strictness);
    if (presence.allowsNull(strictness)) {
      schema = Schemas.anyOf(List.of(schema, Schemas.type("null")));
    }
    if (!presence.isRequired(strictness)
        && alternative == null
        && fallback instanceof Node.Scalar
        && !(fallback instanceof Node.Null)) {
      schema = schema.with("default", fallback);
    }
    return doc.isEmpty() ? schema : schema.with("description", doc);
  }
}
