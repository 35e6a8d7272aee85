package dev.plumbline.dispatch;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a record stands with the rules of {@code keep}, as its worker reports it. The worker then
 * waits for an {@link Order.Steer}.
 *
 * @param failed a rule that the record fails, or null
 * @param open the rules that it could go for next, whose columns are not all made
 * @param texts what {@code unique} compares, once those columns are made
 * @param tokens the cost of each column that was made since the last verdict
 */
public record Verdict(
    long record,
    List<String> passed,
    @Nullable String failed,
    List<String> open,
    @Nullable List<String> texts,
    Map<String, Long> tokens) {
  /** All rules of {@code unique} go by this name until they are decided. */
  public static final String UNIQUE = "unique";

  public static final Shape<Verdict> SHAPE =
      Shapes.object(f ->
          new Verdict(
              f.key("record", Shapes.LONG_INDEX, Verdict::record).required(),
              f.key("passed", Shapes.STRINGS, Verdict::passed).required(),
              f.key("failed", Format.STRING, Verdict::failed).orNull(),
              f.key("open", Shapes.STRINGS, Verdict::open).required(),
              f.key("texts", Shapes.STRINGS, Verdict::texts).orNull(),
              f.key("tokens", Shapes.COUNTS_BY_NAME, Verdict::tokens).required()));
}
