package dev.plumbline.config;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** A folder of the node that appears inside a server's container. */
public record Mount(AbsolutePath source, AbsolutePath target, boolean readOnly) {
  public static final Shape<Mount> SHAPE = Shapes.object(Mount::declare);

  private static Mount declare(Fields<Mount> f) {
    return new Mount(
        f.key("source", AbsolutePath.SHAPE, Mount::source).doc("On the node.").required(),
        f.key("target", AbsolutePath.SHAPE, Mount::target).doc("In the container.").required(),
        f.key("read_only", Shapes.BOOLEAN, Mount::readOnly)
            .doc("Keeps servers from writing to it.")
            .orElse(false));
  }
}
