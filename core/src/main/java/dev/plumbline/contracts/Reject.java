package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * One record that did not become a row.
 *
 * @param seedRow null without a seed
 * @param cause one word for the kind of failure
 * @param message the error message of the last try
 */
public record Reject(
    long record, @Nullable Long seedRow, String column, String cause, String message, int tries) {
  public static final Shape<Reject> SHAPE =
      Shapes.object(f ->
          new Reject(
              f.key("record", Shapes.LONG_INDEX, Reject::record).required(),
              f.key("seed_row", Shapes.LONG_INDEX, Reject::seedRow).orNull(),
              f.key("column", Format.STRING, Reject::column).required(),
              f.key("cause", Format.WORD, Reject::cause).required(),
              f.key("message", Format.STRING, Reject::message).required(),
              f.key("tries", Shapes.COUNT, Reject::tries).required()));

  /** Whether its answer was cut. A plan allows for such rejects separately. */
  public boolean isCut() {
    return cause.equals("cut");
  }
}
