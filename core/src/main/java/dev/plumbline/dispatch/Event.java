package dev.plumbline.dispatch;

import dev.plumbline.contracts.RecordRange;
import java.util.List;

/** An input to the dispatcher. */
public sealed interface Event {
  /**
   * A worker has started, and has checked which batches are already saved.
   *
   * @param takesBatches whether a record's result may depend on the other records in its batch
   */
  record Ready(List<RecordRange> missing, boolean takesBatches) implements Event {}

  /** These records have been generated as rows. The worker will save them soon. */
  record Made(List<Long> records) implements Event {}

  /** This many of the shard's rows are on disk. */
  record Saved(long rows) implements Event {}

  /** The worker keeps the record's other columns, and waits for an order about it. */
  record Failed(RecordFailure failure) implements Event {}

  /** The worker has ended, and its unsaved rows are lost. */
  record WorkerLost(String reason) implements Event {}

  /** Time has passed. */
  record Tick() implements Event {}
}
