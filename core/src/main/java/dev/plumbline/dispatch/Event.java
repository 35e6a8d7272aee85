package dev.plumbline.dispatch;

import dev.plumbline.contracts.RecordRange;
import java.util.List;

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
   * @param takesBatches whether a record's result may depend on the other records in its batch
   * @param isDivisible whether several workers give the same rows as one
   */
  record Surveyed(List<RecordRange> missing, boolean takesBatches, boolean isDivisible)
      implements Event {}

  /** The worker takes records from now on. */
  record Ready(int worker) implements Event {}

  /** These records have been generated as rows. The worker will save them soon. */
  record Made(int worker, List<Long> records) implements Event {}

  /** This many more of the worker's rows are on disk. */
  record Saved(int worker, long rows) implements Event {}

  /**
   * The worker has saved these columns of some records that are not yet rows. Only pools do that.
   */
  record ColumnsSaved(int worker, List<String> columns, long records) implements Event {}

  /** The worker keeps the record's other columns, and waits for an order about it. */
  record Failed(int worker, RecordFailure failure) implements Event {}

  /** The worker has ended, and its unsaved rows are lost. */
  record WorkerLost(int worker, String reason) implements Event {}
}
