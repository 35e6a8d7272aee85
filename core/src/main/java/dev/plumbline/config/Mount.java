package dev.plumbline.config;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A folder of the node that appears inside a server's container. */
public record Mount(AbsolutePath source, AbsolutePath target, boolean readOnly) {
  public static final Shape<Mount> SHAPE = Shapes.object(Mount::declare);

  /**
   * Where a container has a path of the node: below the mount with the longest source that holds
   * it.
   */
  public static Optional<AbsolutePath> inside(List<Mount> mounts, AbsolutePath path) {
    return mounts.stream()
        .filter(mount -> path.isAtOrBelow(mount.source))
        .max(Comparator.comparingInt(mount -> mount.source.text().length()))
        .map(mount ->
            new AbsolutePath(
                mount.target.text() + path.text().substring(mount.source.text().length())));
  }

  private static Mount declare(Fields<Mount> f) {
    return new Mount(
        f.key("source", AbsolutePath.SHAPE, Mount::source).doc("On the node.").required(),
        f.key("target", AbsolutePath.SHAPE, Mount::target).doc("In the container.").required(),
        f.key("read_only", Shapes.BOOLEAN, Mount::readOnly)
            .doc("Keeps servers from writing to it.")
            .orElse(false));
  }
}
