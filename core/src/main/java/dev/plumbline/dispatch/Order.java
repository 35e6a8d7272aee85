package dev.plumbline.dispatch;

import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.journal.Failure;
import java.util.List;
import java.util.stream.Stream;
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

  /** What a record does after a {@link Verdict}. */
  enum Step {
    /** Make the columns that the rule needs. */
    JUDGE,
    /** Make the columns behind the failed rule again. */
    REMAKE,
    /** Save the values so far, and make no more. */
    FILTER,
    /** Make the columns that no rule needs. */
    GO_ON
  }

  /** {@code rule} is null only for {@link Step#GO_ON}. */
  record Steer(int worker, long record, Step step, @Nullable String rule) implements Order {}

  /** What {@code keep} has made of a shard's records. See {@link LeftOut}. */
  record Outcome(Filtered filtered, List<RecordRange> notNeeded, Filtered duplicates) {
    public static final Outcome NONE = new Outcome(Filtered.NONE, List.of(), Filtered.NONE);

    /** The records that have no row. */
    public List<RecordRange> leftOut() {
      return Ranges.unionOf(Stream.of(filtered.records(), notNeeded));
    }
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
   * Write the rows that all workers have saved, which are those of all records except those that
   * are missing or left out.
   *
   * @param rejects the missing records, if the shard is complete without them
   * @param shortfall why the shard is incomplete, or null
   */
  record Finish(
      int worker,
      List<RecordRange> missing,
      List<Reject> rejects,
      Outcome outcome,
      @Nullable Failure shortfall)
      implements Order {}

  /** End the attempt, for a reason that no record caused. */
  record Abort(Failure.Cause cause, String reason) implements Order {}
}
