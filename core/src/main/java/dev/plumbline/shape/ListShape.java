package dev.plumbline.shape;

import dev.plumbline.document.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A list of one kind of item. */
record ListShape<T>(Shape<T> item) implements Shape<List<T>> {
  @Override
  public List<T> read(Node node, Place place, Reading reading) {
    if (!(node instanceof Node.Sequence list)) {
      String help =
          node instanceof Node.Null
              ? "add an item, or write `[]`"
              : "start each item on a line of its own with `- `, or write `[a, b]`";
      reading.mismatch(node, place, "a list", help);
      return example();
    }
    List<T> values = new ArrayList<>();
    for (int i = 0; i < list.items().size() && !reading.findings().isFull(); i++) {
      values.add(item.read(list.items().get(i), place.at(i), reading));
    }
    return List.copyOf(values);
  }

  @Override
  public Node write(List<T> values) {
    return Node.of(values, item::write);
  }

  @Override
  public List<T> example() {
    return List.of();
  }

  @Override
  public Node.Mapping schema(Strictness strictness) {
    return Schemas.type("array").with("items", item.schema(strictness));
  }

  @Override
  public Map<String, Shape<?>> members() {
    return item.members();
  }
}
