package dev.plumbline.dispatch;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.journal.Failure;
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

  /** Start a worker. */
  record Start(int worker) implements Order {
    /** The first worker also finds out which records earlier attempts have saved. */
    public static final Start FIRST = new Start(1);
  }

  /** Begin these records, as one batch. */
  record Make(int worker, List<Long> records) implements Order {}

  /**
   * Try a failed record again.
   *
   * @param passed a record that has been made before, to test whether a failing step works at all
   */
  record Retry(int worker, long record, Scope scope, @Nullable Long passed) implements Order {}

  /** Forget a failed record. */
  record Drop(int worker, long record) implements Order {}

  /** Save the finished rows now. */
  record Save(int worker) implements Order {}

  /**
   * Write the rows that all workers have saved, which are those of all records except the missing
   * records.
   *
   * @param rejects the missing records, if the shard is complete without them
   * @param shortfall why the shard is incomplete, or null
   */
  record Finish(
      int worker, List<RecordRange> missing, List<Reject> rejects, @Nullable String shortfall)
      implements Order {}

  /** End the attempt, for a reason that no record caused. */
  record Abort(Failure.Cause cause, String reason) implements Order {}
}
