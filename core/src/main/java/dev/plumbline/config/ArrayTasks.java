package dev.plumbline.config;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** How the records are split into shards. */
public record ArrayTasks(int count, @Nullable Integer maxConcurrent, @Nullable Split split) {
  public static final Shape<ArrayTasks> SHAPE = Shapes.object(ArrayTasks::declare);

  /** An alternative to giving the whole remainder to the last shard. */
  public enum Split {
    EVEN
  }

  private static ArrayTasks declare(Fields<ArrayTasks> f) {
    return new ArrayTasks(
        f.key("count", Shapes.COUNT, ArrayTasks::count).doc("The number of shards.").orElse(1),
        f.key("max_concurrent", Shapes.COUNT, ArrayTasks::maxConcurrent)
            .doc("The maximum number of shards that run at once.")
            .orNull(),
        f.key("split", Shapes.choice(Split.values()), ArrayTasks::split)
            .doc(
                "`even` makes shard sizes differ by at most one. By default the last shard takes the remainder.")
            .orOmit());
  }
}
