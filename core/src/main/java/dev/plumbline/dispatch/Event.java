package dev.plumbline.dispatch;

import dev.plumbline.contracts.RecordRange;
import java.util.List;

/** What the dispatcher is told. */
public sealed interface Event {
  /**
   * A worker has started, and has looked at the batches that are saved.
   *
   * @param takesBatches whether a record's result may depend on the others that it is made with
   */
  record Ready(List<RecordRange> missing, boolean takesBatches) implements Event {}

  /** These records are rows. The worker saves them soon. */
  record Made(List<Long> records) implements Event {}

  /** So many of the shard's rows are on disk. */
  record Saved(long rows) implements Event {}

  /** The worker keeps the record's other columns, and waits for an order about it. */
  record Failed(RecordFailure failure) implements Event {}

  /** The worker is gone, with all that it had not saved. */
  record WorkerLost(String reason) implements Event {}

  /** Time has passed. */
  record Tick() implements Event {}
}
