package dev.plumbline.shape;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Declares the fields of an object by asking for their values:
 *
 * {@snippet :
 * Shapes.object(f -> new Topology(
 *     f.key("tensor_parallel", COUNT, Topology::tensorParallel).doc("GPUs a replica.").orElse(1)))
 * }
 *
 * The declaration runs once with no input, which lists the fields for writing and for the schema,
 * and then once for each object read.
 */
public final class Fields<R> {
  private final Node.Mapping object;
  private final @Nullable Input input;
  private final List<Field<R>> declared = new ArrayList<>();
  private final Map<String, String> refused = new HashMap<>();

  private record Input(Place place, Reading reading) {}

  Fields() {
    this.object = Node.Mapping.EMPTY;
    this.input = null;
  }

  Fields(Node.Mapping object, Place place, Reading reading) {
    this.object = object;
    this.input = new Input(place, reading);
  }

  public <T> Key<T> key(String name, Shape<T> shape, Function<R, @Nullable T> getter) {
    return new Key<>(name, shape, getter);
  }

  /** A required key that can have only one value, and so needs no place in the record. */
  public <T> void constant(String name, Shape<T> shape, String doc) {
    key(name, shape, _ -> shape.example()).doc(doc).required();
  }

  /** The {@code schema_version} of a format that has had only one. */
  public void version() {
    constant("schema_version", Shapes.integer(1, 1), "The version of the format.");
  }

  /** Gives an unknown key its own help text, instead of a spelling suggestion. */
  public void refuse(String name, String help) {
    refused.put(name, help);
  }

  /** Whether the object gives this key a value, for a default that depends on it. */
  public boolean has(String name) {
    return object.get(name) != null;
  }

  List<Field<R>> declared() {
    return declared;
  }

  Map<String, String> refused() {
    return refused;
  }

  /** A field being declared. The final call says what happens when the key is absent. */
  public final class Key<T> {
    private final String name;
    private final Shape<T> shape;
    private Function<R, @Nullable T> getter;
    private String doc = "";
    private @Nullable String alternative;

    private Key(String name, Shape<T> shape, Function<R, @Nullable T> getter) {
      this.name = name;
      this.shape = shape;
      this.getter = getter;
    }

    public Key<T> doc(String text) {
      doc = text;
      return this;
    }

    public T required() {
      return requireNonNull(value(Field.Presence.REQUIRED, shape.example()));
    }

    /** Null only if a user has left it out and given {@code other}. A stored file always has it. */
    public @Nullable T requiredUnless(String other) {
      alternative = other;
      return value(Field.Presence.DERIVABLE, Field.isSet(object, other) ? null : shape.example());
    }

    public T orElse(T fallback) {
      return requireNonNull(value(Field.Presence.DEFAULTED, fallback));
    }

    /** For an object whose own fields all have defaults, or for an empty list or map. */
    public T orEmpty() {
      return orElse(shape.example());
    }

    /** May be null, and is null when absent. */
    public @Nullable T orNull() {
      return nullableOr(null);
    }

    /** May be null, but is {@code fallback} when absent. */
    public @Nullable T nullableOr(@Nullable T fallback) {
      return value(Field.Presence.NULLABLE, fallback);
    }

    /** Left out of the bytes when unset, so that adding such a field changes no digest. */
    public @Nullable T orOmit() {
      return value(Field.Presence.OMITTED, null);
    }

    /** Like {@link #orOmit}, where absence stands for a value such as 0 or an empty list. */
    public T omitIf(T absent) {
      Function<R, @Nullable T> own = getter;
      getter = owner -> absent.equals(own.apply(owner)) ? null : own.apply(owner);
      return requireNonNullElse(orOmit(), absent);
    }

    private @Nullable T value(Field.Presence presence, @Nullable T fallback) {
      if (input == null) {
        Node shown = fallback == null ? Node.Null.VALUE : shape.write(fallback);
        declared.add(
            new Field<>(
                new Node.Text(name, Span.START),
                doc,
                presence,
                alternative,
                shown,
                shape,
                this::write));
        return fallback;
      }
      Strictness strictness = input.reading.strictness();
      Node.Entry entry = object.entry(name);
      if (entry == null) {
        return fallback;
      }
      if (entry.value() instanceof Node.Null && presence.allowsNull(strictness)) {
        return null;
      }
      return shape.read(entry.value(), input.place.at(name), input.reading);
    }

    private Node write(R owner) {
      T value = getter.apply(owner);
      return value == null ? Node.Null.VALUE : shape.write(value);
    }
  }
}
