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
   * Translates a path on the node to its path in the container, using the mount with the longest
   * source that contains the path.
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
        f.key("source", AbsolutePath.SHAPE, Mount::source)
            .doc("The folder on the node.")
            .required(),
        f.key("target", AbsolutePath.SHAPE, Mount::target)
            .doc("Its path in the container.")
            .required(),
        f.key("read_only", Shapes.BOOLEAN, Mount::readOnly)
            .doc("Keeps servers from writing to it.")
            .orElse(false));
  }
}
