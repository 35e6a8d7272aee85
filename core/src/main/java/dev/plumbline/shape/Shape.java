package dev.plumbline.shape;

import static java.util.Objects.requireNonNull;

import dev.plumbline.document.Node;
import java.util.Map;
import java.util.function.Function;

/** How values of one type are written in a file. */
public interface Shape<T> {
  /** Reports what is wrong, and then returns a placeholder: see {@link Findings}. */
  T read(Node node, Place place, Reading reading);

  Node write(T value);

  /** A valid value, used as the placeholder for a value that cannot be read. */
  T example();

  Node.Mapping schema(Strictness strictness);

  /**
   * The keys that this shape, or each of its items, accepts. Used to say where a misplaced key
   * belongs.
   */
  default Map<String, Shape<?>> members() {
    return Map.of();
  }

  /** Reads a whole file. */
  default Located<T> read(Place root, Strictness strictness, Findings findings) {
    Reading reading = new Reading(strictness, findings, null);
    T value = read(requireNonNull(root.node()), root, reading);
    return new Located<>(value, root);
  }

  /** A shape that is written the same way, but converts to another type. */
  default <U> Shape<U> as(Function<T, U> wrap, Function<U, T> unwrap) {
    return new Adapted<>(this, (value, _, _) -> wrap.apply(value), wrap.apply(example()), unwrap);
  }

  /** Gives the type a name in code that is generated from the schema. */
  default Shape<T> named(String name) {
    return new Named<>(this, name);
  }

  /** Adds a check that needs only this value. It returns whether the value may be used. */
  default Shape<T> checked(Check<T> check) {
    return new Adapted<>(
        this,
        (value, place, findings) -> check.holds(value, place, findings) ? value : example(),
        example(),
        value -> value);
  }

  /** Reports what is wrong with a value that has the right type. */
  @FunctionalInterface
  interface Check<T> {
    boolean holds(T value, Place place, Findings findings);
  }
}
