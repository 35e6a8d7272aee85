package dev.plumbline.state;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Limits;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code rejects.json}: the records of a shard that have failed permanently, in ascending order.
 */
public record RejectManifest(AttemptKey key, List<Reject> rejects) {
  public static final String FILE = "rejects.json";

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
  }

  private static final Shape<List<Reject>> REJECTS = Shapes.nonEmptyList(Reject.SHAPE);

  public static final RecordFormat<RejectManifest> FORMAT =
      new RecordFormat<>(
          "reject list", Limits.PLAN, RejectManifest::declare, RejectManifest::check);

  private static RejectManifest declare(Fields<RejectManifest> f) {
    return new RejectManifest(
        AttemptKey.declare(f, RejectManifest::key),
        f.key("rejects", REJECTS, RejectManifest::rejects).required());
  }

  private void check(Disagreements.About self) {
    for (int i = 1; i < rejects.size(); i++) {
      long previous = rejects.get(i - 1).record;
      self.require(
          rejects.get(i).record > previous,
          Code.REJECT_LIST,
          "rejects/" + i + "/record",
          rejects.get(i).record,
          "above the {} before it",
          previous);
    }
  }
}
