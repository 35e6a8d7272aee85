package dev.plumbline.shape;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Source;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.LazyList;
import dev.plumbline.document.Node;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A JSON Pointer into one file. The value that it points to may be missing. */
public final class Place {
  private final Source source;
  private final Node root;
  private final @Nullable Place parent;
  private final String step;
  private final int index;
  private @Nullable Node found;

  private Place(Source source, Node root, @Nullable Place parent, String step, int index) {
    this.source = source;
    this.root = root;
    this.parent = parent;
    this.step = step;
    this.index = index;
  }

  public static Place root(Source source, Node root) {
    return new Place(source, root, null, "", -1);
  }

  /** For a value that comes from no file. */
  public static Place nowhere() {
    return root(Source.of("", ""), Node.Mapping.EMPTY).at("");
  }

  public Place at(String key) {
    return new Place(source, root, this, key, -1);
  }

  public Place at(String key, String... below) {
    Place place = at(key);
    for (String next : below) {
      place = place.at(next);
    }
    return place;
  }

  public Place at(int item) {
    return new Place(source, root, this, "", item);
  }

  public Source source() {
    return source;
  }

  public @Nullable Place parent() {
    return parent;
  }

  /** Its key in its object; an empty string for an item of a list, and for the root. */
  public String key() {
    return step;
  }

  /** Its position in its list; -1 if it is not a list item. */
  public int index() {
    return index;
  }

  public String pointer() {
    if (parent == null) {
      return "";
    }
    return parent.pointer() + "/" + (index >= 0 ? index : escape(step));
  }

  /** A key as one step of a pointer. */
  public static String escape(String key) {
    return key.replace("~", "~0").replace("/", "~1");
  }

  public static List<String> steps(String pointer) {
    return Stream.of(pointer.split("/", -1))
        .skip(1)
        .map(step -> step.replace("~1", "/").replace("~0", "~"))
        .toList();
  }

  /** The place that a pointer reaches from here. */
  public Place following(String pointer) {
    Place place = this;
    for (String next : steps(pointer)) {
      place =
          place.node() instanceof Node.Sequence && next.matches("[0-9]{1,9}")
              ? place.at(Integer.parseInt(next))
              : place.at(next);
    }
    return place;
  }

  /** Its name in messages: "`nodes`", "item 2 of `extra_args`" or "the file". */
  public String name() {
    if (parent == null) {
      return "the file";
    }
    return index >= 0 ? "item " + (index + 1) + " of " + parent.name() : "`" + step + "`";
  }

  /** What the file has here, if anything. */
  public @Nullable Node node() {
    if (found == null) {
      found = find();
    }
    return found;
  }

  private @Nullable Node find() {
    if (parent == null) {
      return root;
    }
    if (index >= 0) {
      return parent.node() instanceof Node.Sequence list && index < list.items().size()
          ? list.items().get(index)
          : null;
    }
    Node.Entry entry = entry();
    return entry == null ? null : entry.value();
  }

  /** Whether the file has something here, as opposed to leaving it to a default. */
  public boolean isWritten() {
    return node() != null;
  }

  /** Whether the file has something other than null here. */
  public boolean isSet() {
    return isWritten() && !(node() instanceof Node.Null);
  }

  /** The string here, if it is one. */
  public @Nullable String string() {
    return node() instanceof Node.Text text ? text.text() : null;
  }

  /** The scalar here as it was written, whatever type YAML gave it; otherwise an empty string. */
  public String spelling() {
    return isSet() && node() instanceof Node.Scalar scalar ? scalar.text() : "";
  }

  /** The places of the items here; none unless it is a list. */
  public List<Place> items() {
    return new LazyList<>(node() instanceof Node.Sequence list ? list.items().size() : 0, this::at);
  }

  /**
   * The span to highlight: a scalar itself, a collection's key, or for a missing value the nearest
   * key above it.
   */
  Span span() {
    return node() instanceof Node.Scalar scalar && scalar.span().start() < scalar.span().end()
        ? scalar.span()
        : keySpan();
  }

  Span keySpan() {
    Node.Entry entry = entry();
    if (entry != null) {
      return entry.key().span();
    }
    Node node = node();
    if (node != null) {
      return node.span();
    }
    return requireNonNull(parent).keySpan();
  }

  /** Whether this is {@code other}, or lies below it. */
  boolean isWithin(Place other) {
    return isSame(other) || (parent != null && parent.isWithin(other));
  }

  boolean overlaps(Place other) {
    return isWithin(other) || other.isWithin(this);
  }

  public boolean isSame(Place other) {
    if (parent == null || other.parent == null) {
      return parent == null && other.parent == null && source.equals(other.source);
    }
    return index == other.index && step.equals(other.step) && parent.isSame(other.parent);
  }

  private Node.@Nullable Entry entry() {
    return parent != null && index < 0 && parent.node() instanceof Node.Mapping mapping
        ? mapping.entry(step)
        : null;
  }
}
