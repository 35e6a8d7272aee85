package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Map;

/** A profile file: the clusters that the user can use. */
public record Catalog(Identifier defaultCluster, Map<String, Profile> clusters) {
  public static final Shape<Catalog> SHAPE = Shapes.object(Catalog::declare);

  private static Catalog declare(Fields<Catalog> f) {
    f.version();
    return new Catalog(
        f.key("default_cluster", Identifier.SHAPE, Catalog::defaultCluster)
            .doc("Applies when neither `--cluster` nor a host name selects one.")
            .required(),
        f.key("clusters", Shapes.map(Identifier.FORMAT, Profile.SHAPE), Catalog::clusters)
            .doc("A profile for each cluster, by name.")
            .required());
  }
}
