package dev.plumbline.wire;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the rehearsal of one stage gives that of the next.
 *
 * @param rows a few rehearsed rows, in a form that only the worker reads. Null if the stage's
 *     columns cannot be known before it runs
 * @param origin the default of {@code output.split_by}. Null if the first seed was not read
 * @param replaced the rehearsed rows, if a reviewed file takes their place
 */
public record Handover(
    @Nullable String rows, @Nullable List<String> origin, @Nullable String replaced) {
  public static final Handover UNKNOWN = new Handover(null, null, null);

  /** For a next stage that reads a reviewed file instead. */
  public Handover reviewed() {
    return new Handover(null, origin, rows);
  }

  static final Shape<Handover> SHAPE =
      Shapes.<Handover>object(f ->
              new Handover(
                  f.key("rows", Format.STRING, Handover::rows).orNull(),
                  f.key("origin", Shapes.STRINGS, Handover::origin).orNull(),
                  f.key("replaced", Format.STRING, Handover::replaced).orNull()))
          .named("Handover");
}
