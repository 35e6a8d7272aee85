package dev.plumbline.state;

import dev.plumbline.contracts.Reject;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Limits;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * {@code rejects.json}: the records of a shard that have failed permanently, in ascending order.
 */
public record RejectManifest(AttemptKey key, List<Reject> rejects) {
  public static final String FILE = "rejects.json";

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
      long previous = rejects.get(i - 1).record();
      self.require(
          rejects.get(i).record() > previous,
          Code.REJECT_LIST,
          "rejects/" + i + "/record",
          rejects.get(i).record(),
          "above the {} before it",
          previous);
    }
  }
}
