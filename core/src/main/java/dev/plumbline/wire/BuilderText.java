package dev.plumbline.wire;

import dev.plumbline.document.Node;
import dev.plumbline.resolve.SecretPlaces;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shapes;
import java.util.function.Function;

/** A builder, whose keys are sorted on the way, and the order in which they were written. */
public record BuilderText(Node.Mapping config, Node.Mapping keyOrder) {
  /**
   * Both are keys of the message itself, since {@link SecretPlaces} looks under {@code /builder}.
   */
  static <R> BuilderText declare(Fields<R> f, Function<R, BuilderText> text) {
    return new BuilderText(
        f.key("builder", Shapes.ANY_OBJECT, owner -> text.apply(owner).config).required(),
        f.key("key_order", Shapes.ANY_OBJECT, owner -> text.apply(owner).keyOrder).required());
  }
}
