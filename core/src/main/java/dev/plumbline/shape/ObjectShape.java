package dev.plumbline.shape;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Node;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** An object with fixed keys, bound to a record. */
final class ObjectShape<R> implements Shape<R> {
  private final Function<Fields<R>, R> declaration;
  private final R example;
  private final Map<String, Shape<?>> members = new LinkedHashMap<>();
  private final Map<String, String> refused;
  private final List<Field<R>> fields;
  private final List<Field<R>> inWritingOrder;

  ObjectShape(Function<Fields<R>, R> declaration) {
    Fields<R> listing = new Fields<>();
    this.declaration = declaration;
    this.example = declaration.apply(listing);
    this.refused = listing.refused();
    this.fields = listing.declared();
    this.inWritingOrder = new ArrayList<>(fields);
    inWritingOrder.sort(Comparator.comparing(Field::name));
    fields.forEach(field -> members.put(field.name(), field.shape()));
  }

  @Override
  public R read(Node node, Place place, Reading reading) {
    if (!(node instanceof Node.Mapping object)) {
      String keys = Words.or(Words.quoted(members.keySet()));
      reading.mismatch(node, place, "an object", "give it keys such as " + keys);
      return example;
    }
    // Report unknown keys first and missing keys last: a typo or wrong indentation causes both.
    Reading inside = reading.inside(this, place);
    for (Node.Entry entry : object.entries()) {
      if (!members.containsKey(entry.name()) && !reading.findings().isFull()) {
        Reading.Scope scope = requireNonNull(inside.enclosing());
        UnknownKeys.report(entry.name(), scope, refused.get(entry.name()), reading.findings());
      }
    }
    R value = declaration.apply(new Fields<>(object, place, inside));
    for (Field<R> field : fields) {
      if (field.isRequiredIn(object, reading.strictness()) && object.entry(field.name()) == null) {
        reportMissing(field, place, reading);
      }
    }
    return value;
  }

  private void reportMissing(Field<R> field, Place place, Reading reading) {
    String name = field.name();
    Node sample = sample(field.shape());
    String line =
        sample instanceof Node.Scalar scalar ? ", as in `" + name + ": " + scalar.text() + "`" : "";
    reading
        .findings()
        .report(Code.MISSING_KEY, place.at(name), "{} has no `{}`", place.name(), name)
        .help("add it{}{}", line, field.doc().isEmpty() ? "" : ". " + field.doc());
  }

  private static <T> Node sample(Shape<T> shape) {
    return shape.write(shape.example());
  }

  @Override
  public Node write(R value) {
    Node.Entry[] entries = new Node.Entry[inWritingOrder.size()];
    int count = 0;
    for (Field<R> field : inWritingOrder) {
      Node node = field.writer().apply(value);
      if (!field.presence().isOmittedIfUnset() || !(node instanceof Node.Null)) {
        entries[count++] = new Node.Entry(field.key(), node);
      }
    }
    return new Node.Mapping(
        List.of(count == entries.length ? entries : Arrays.copyOf(entries, count)), Span.START);
  }

  @Override
  public R example() {
    return example;
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    Node.Mapping properties = Node.Mapping.EMPTY;
    List<String> required = new ArrayList<>();
    for (Field<R> field : fields) {
      properties = properties.with(field.name(), field.schema(strictness));
      if (field.presence().isRequired(strictness)) {
        required.add(field.name());
      }
    }
    List<Node> conditions =
        fields.stream().flatMap(field -> field.condition(strictness).stream()).toList();
    Node.Mapping schema =
        Schemas.type("object")
            .with("properties", properties)
            .with("required", Node.of(required, Node::of))
            .with("additionalProperties", Node.of(false));
    return conditions.isEmpty() ? schema : schema.with("allOf", Node.of(conditions, each -> each));
  }

  @Override
  public Map<String, Shape<?>> members() {
    return Collections.unmodifiableMap(members);
  }
}
