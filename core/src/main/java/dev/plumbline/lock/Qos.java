package dev.plumbline.lock;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;

/** One of Slurm's qualities of service. */
public record Qos(List<String> flags, List<Limit> limits) {
  static final Shape<Qos> SHAPE =
      Shapes.object(f ->
          new Qos(
              f.key("flags", Shapes.list(Format.WORD), Qos::flags).orEmpty(),
              f.key("limits", Shapes.list(Limit.SHAPE), Qos::limits).orEmpty()));
}
