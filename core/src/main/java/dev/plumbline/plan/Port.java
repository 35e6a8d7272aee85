package dev.plumbline.plan;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** A port that one process of the job will listen on. */
public record Port(Identifier name, Role role, int nodeIndex, int port) {
  /** What listens there. */
  public enum Role {
    /** The one address of an alias, in front of all its replicas. */
    LOGICAL_ENDPOINT,
    HTTP,
    /** Where the ranks of a replica on several nodes meet. */
    RENDEZVOUS
  }

  private static final Shape<Role> ROLE = Shapes.choice(Role.values());
  private static final Shape<Integer> NUMBER = Shapes.integer(1, 65_535);
  static final Shape<Port> SHAPE =
      Shapes.object(f ->
          new Port(
              f.key("name", Identifier.SHAPE, Port::name).required(),
              f.key("role", ROLE, Port::role).required(),
              f.key("node_index", Shapes.INDEX, Port::nodeIndex).required(),
              f.key("port", NUMBER, Port::port).required()));
}
