package dev.plumbline.shape;

import dev.plumbline.document.Node;
import java.util.Map;

/** A value together with its original spelling, which is what gets written back. */
public record AsWritten<T>(T value, Node node) {
  public static <T> Shape<AsWritten<T>> shape(Shape<T> inner) {
    return new Shape<>() {
      @Override
      public AsWritten<T> read(Node node, Place place, Reading reading) {
        Reading lenient = new Reading(Strictness.AUTHORED, reading.findings(), reading.enclosing());
        return new AsWritten<>(inner.read(node, place, lenient), node);
      }

      @Override
      public Node write(AsWritten<T> value) {
        return value.node;
      }

      @Override
      public AsWritten<T> example() {
        return new AsWritten<>(inner.example(), Node.Mapping.EMPTY);
      }

      @Override
      public Node.Mapping schema(Strictness strictness) {
        return inner.schema(Strictness.AUTHORED);
      }

      @Override
      public Map<String, Shape<?>> members() {
        return inner.members();
      }
    };
  }
}
