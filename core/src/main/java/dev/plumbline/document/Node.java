package dev.plumbline.document;

import dev.plumbline.diagnostics.Span;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An untyped value, and its position in its file. */
public sealed interface Node {
  Span span();

  static Node of(String value) {
    return new Text(value, Span.START);
  }

  static Node of(long value) {
    String digits = Long.toString(value);
    return new Int(digits, digits, Span.START);
  }

  static Node of(double value) {
    return new Real(value, Doubles.text(value), Span.START);
  }

  static Node of(boolean value) {
    return new Bool(value, Boolean.toString(value), Span.START);
  }

  /** A list that converts its items when asked, so a million of them need no memory. */
  static <T> Node of(List<T> items, Function<T, Node> toNode) {
    return new Sequence(new LazyList<>(items.size(), i -> toNode.apply(items.get(i))), Span.START);
  }

  /** The member of that name, or null where there is none or it is null itself. */
  default @Nullable Node get(String key) {
    Entry entry = this instanceof Mapping mapping ? mapping.entry(key) : null;
    return entry == null || entry.value instanceof Null ? null : entry.value;
  }

  /** The member of that name, if it is a string. */
  default @Nullable String string(String key) {
    return get(key) instanceof Text text ? text.text : null;
  }

  /** A value that was written as one word or string. */
  sealed interface Scalar extends Node {
    /** As written, without quotes and escapes: {@code 12:00:00} for YAML's integer 43200. */
    String text();
  }

  /** Null. */
  record Null(Span span) implements Scalar {
    public static final Null VALUE = new Null(Span.START);

    @Override
    public String text() {
      return "null";
    }
  }

  /** True or false. */
  record Bool(boolean value, String text, Span span) implements Scalar {}

  /** An integer of any size, as its decimal {@code digits}. */
  record Int(String digits, String text, Span span) implements Scalar {
    public BigInteger value() {
      return new BigInteger(digits);
    }
  }

  /** A finite double. */
  record Real(double value, String text, Span span) implements Scalar {}

  /** A string. */
  record Text(String text, Span span) implements Scalar {}

  /** A value that JSON cannot represent, such as a date; {@code kind} reads "a date". */
  record Foreign(String kind, String text, Span span) implements Scalar {}

  /** A list. */
  record Sequence(List<Node> items, Span span) implements Node {
    public Sequence {
      items = LazyList.copyOf(items);
    }
  }

  /** An object, with its members in the order written. */
  record Mapping(List<Entry> entries, Span span) implements Node {
    public static final Mapping EMPTY = new Mapping(List.of(), Span.START);

    public Mapping {
      entries = Entries.copyOf(entries);
    }

    public @Nullable Entry entry(String key) {
      return Entries.find(entries, key);
    }

    /** A copy in which {@code key} has this value. */
    public Mapping with(String key, Node value) {
      List<Entry> all = new ArrayList<>(without(key).entries);
      all.add(new Entry(new Text(key, Span.START), value));
      return new Mapping(all, span);
    }

    public Mapping with(String key, String value) {
      return with(key, of(value));
    }

    public Mapping without(String... keys) {
      List<String> dropped = List.of(keys);
      return new Mapping(entries.stream().filter(e -> !dropped.contains(e.name())).toList(), span);
    }
  }

  /** One member of an object. */
  record Entry(String name, Scalar key, Node value) {
    public Entry(Scalar key, Node value) {
      this(key.text(), key, value);
    }
  }
}
