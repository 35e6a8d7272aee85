package dev.plumbline.journal;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * The time for which one replica held GPUs of a pool, in milliseconds from the start of its job.
 *
 * @param gpus numbered across the pool's nodes
 * @param ready when it had loaded; {@code ended} if it never did
 * @param ended when it gave the GPUs back, or else the time of the account
 */
public record Turn(String alias, List<Integer> gpus, long started, long ready, long ended) {
  static final Shape<Turn> SHAPE =
      Shapes.object(f ->
          new Turn(
              f.key("alias", Format.STRING, Turn::alias).required(),
              f.key("gpus", Shapes.list(Shapes.INDEX), Turn::gpus).required(),
              f.key("started_millis", Shapes.LONG_INDEX, Turn::started).required(),
              f.key("ready_millis", Shapes.LONG_INDEX, Turn::ready).required(),
              f.key("ended_millis", Shapes.LONG_INDEX, Turn::ended).required()));
}
