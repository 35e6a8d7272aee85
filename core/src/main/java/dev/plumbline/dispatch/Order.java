package dev.plumbline.dispatch;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.state.RejectManifest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the dispatcher has decided. */
public sealed interface Order {
  /** How much of a record is made again. */
  enum Scope {
    /** Only the failed column. The other columns are already generated, and are kept. */
    COLUMN,
    /** The whole record except its seed row. */
    RECORD
  }

  /** Begin these records, as one batch. */
  record Make(List<Long> records) implements Order {}

  /** Try a failed record again. */
  record Retry(long record, Scope scope) implements Order {}

  /** Forget a failed record. */
  record Drop(long record) implements Order {}

  /** Start a worker in place of the one that was lost. */
  record Restart() implements Order {}

  /**
   * Write the rows of all records except the missing records.
   *
   * @param rejects the missing records, if the shard is complete without them
   * @param shortfall why the shard is incomplete, or null
   */
  record Finish(
      List<RecordRange> missing, List<RejectManifest.Reject> rejects, @Nullable String shortfall)
      implements Order {}

  /** End the attempt, for a reason that no record caused. Another attempt may succeed. */
  record Abort(String reason) implements Order {}
}
