package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The Slurm partitions that a job may run in. Written as a list or joined; stored joined. */
public record Partitions(String joined) {
  private static final Format FORMAT =
      Format.of(
              "distinct partition names, as a list or joined by commas without spaces",
              "gpu,backfill")
          .upTo(1024)
          .takingNumbers()
          .where(Partitions::areDistinctNames);
  static final Shape<Partitions> SHAPE =
      Shapes.respelt(FORMAT, Partitions::join, "array").as(Partitions::new, Partitions::joined);

  public Partitions {
    FORMAT.require(joined);
  }

  public List<String> names() {
    return List.of(joined.split(",", -1));
  }

  private static boolean areDistinctNames(String joined) {
    Set<String> seen = new HashSet<>();
    return Stream.of(joined.split(",", -1))
        .allMatch(name -> Identifier.FORMAT.accepts(name) && seen.add(name));
  }

  /** An item that is not a name becomes an empty name, which the format then rejects. */
  private static Node join(Node node) {
    if (!(node instanceof Node.Sequence list)) {
      return node;
    }
    StringJoiner joined = new StringJoiner(",");
    for (Node item : list.items()) {
      boolean spelt =
          item instanceof Node.Text || item instanceof Node.Int || item instanceof Node.Real;
      joined.add(spelt ? ((Node.Scalar) item).text() : "");
    }
    return Node.of(joined.toString());
  }

  @Override
  public String toString() {
    return joined;
  }
}
