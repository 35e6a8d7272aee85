package dev.plumbline.lock;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A group of identical nodes.
 *
 * @param memory in MiB
 * @param architecture null while none of them has reported to the controller
 */
public record NodeKind(
    int count,
    int cpus,
    long memory,
    @Nullable String architecture,
    List<String> features,
    List<Gres> gres) {

  static final Shape<NodeKind> SHAPE = Shapes.object(NodeKind::declare);

  public NodeKind times(int nodes) {
    return new NodeKind(nodes, cpus, memory, architecture, features, gres);
  }

  /** What one node has of a resource: of this type, or of all types if that is null. */
  public long amountOf(String name, @Nullable String type) {
    return gres.stream()
        .filter(each -> each.name().equals(name) && (type == null || type.equals(each.type())))
        .mapToLong(Gres::count)
        .sum();
  }

  /** False only if it is certain that a program built for that CPU cannot run here. */
  public boolean runs(@Nullable String builtFor) {
    return architecture == null || builtFor == null || architecture.equals(builtFor);
  }

  private static NodeKind declare(Fields<NodeKind> f) {
    return new NodeKind(
        f.key("count", Shapes.COUNT, NodeKind::count)
            .doc("The number of identical nodes.")
            .required(),
        f.key("cpus", Shapes.INDEX, NodeKind::cpus).required(),
        f.key("memory", Shapes.LONG_INDEX, NodeKind::memory).doc("In MiB.").required(),
        f.key("architecture", Format.WORD, NodeKind::architecture).orOmit(),
        f.key("features", Shapes.list(Format.TEXT), NodeKind::features).orEmpty(),
        f.key("gres", Shapes.list(Gres.SHAPE), NodeKind::gres).orEmpty());
  }
}
