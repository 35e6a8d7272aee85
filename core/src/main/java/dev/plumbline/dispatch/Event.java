package dev.plumbline.dispatch;

import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.keep.Texts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An input to the dispatcher. */
public sealed interface Event {
  /**
   * How much to keep going from now on.
   *
   * @param window the most records in progress; 0 until the servers are ready
   */
  record Capacity(int window, int workers) implements Event {}

  /**
   * The first worker has read the builder, and has checked which batches are already saved.
   *
   * @param missing the records that are neither rows nor filtered
   * @param texts of the rows and the duplicates so far
   * @param takesBatches whether a record's result may depend on the other records in its batch
   * @param isDivisible whether several workers give the same rows as one
   */
  record Surveyed(
      List<RecordRange> missing,
      Filtered filtered,
      Texts texts,
      List<RuleNeeds> rules,
      boolean takesBatches,
      boolean isDivisible)
      implements Event {}

  /** The worker takes records from now on. */
  record Ready(int worker) implements Event {}

  /** These records have been generated as rows. The worker will save them soon. */
  record Made(int worker, List<Long> records) implements Event {}

  /**
   * These records are on disk: as rows, or with the values that they had when {@code rule} filtered
   * them.
   */
  record Saved(int worker, List<RecordRange> records, @Nullable String rule) implements Event {}

  /** The worker waits for an order about the record. */
  record Judged(int worker, Verdict verdict) implements Event {}

  /**
   * The worker has saved these columns of some records that are not yet rows. Only pools do that.
   */
  record ColumnsSaved(int worker, List<String> columns, long records) implements Event {}

  /** The worker keeps the record's other columns, and waits for an order about it. */
  record Failed(int worker, RecordFailure failure) implements Event {}

  /** The worker has ended, and its unsaved rows are lost. */
  record WorkerLost(int worker, String reason) implements Event {}
}
