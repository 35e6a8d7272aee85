package dev.plumbline.shape;

import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Node;
import dev.plumbline.text.Characters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** An object whose keys the user chooses. The map is sorted, so the order written has no effect. */
record MapShape<V>(Format key, Shape<V> value) implements Shape<Map<String, V>> {
  @Override
  public Map<String, V> read(Node node, Place place, Reading reading) {
    if (!(node instanceof Node.Mapping mapping)) {
      reading.mismatch(node, place, "an object", "put `name: value` lines under it, or write `{}`");
      return example();
    }
    SortedMap<String, V> values = new TreeMap<>(Characters.CODE_POINT_ORDER);
    for (Node.Entry entry : mapping.entries()) {
      if (!reading.findings().isFull() && !values.containsKey(entry.name())) {
        Place at = place.at(entry.name());
        key.readKey(entry.key(), at, reading);
        values.put(entry.name(), value.read(entry.value(), at, reading));
      }
    }
    return Collections.unmodifiableSortedMap(values);
  }

  @Override
  public Node write(Map<String, V> values) {
    List<Node.Entry> entries = new ArrayList<>();
    values.forEach((name, item) ->
        entries.add(new Node.Entry(new Node.Text(name, Span.START), value.write(item))));
    return new Node.Mapping(entries, Span.START);
  }

  @Override
  public Map<String, V> example() {
    return Map.of();
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return Schemas.type("object")
        .with("propertyNames", key.schema(Strictness.STORED))
        .with("additionalProperties", value.schema(strictness));
  }

  @Override
  public Map<String, Shape<?>> members() {
    return value.members();
  }
}
