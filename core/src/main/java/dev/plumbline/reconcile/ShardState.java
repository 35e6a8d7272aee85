package dev.plumbline.reconcile;

/** Where one shard stands. */
public enum ShardState {
  /** It is to be submitted, for the first time or again. */
  WAITING,
  QUEUED,
  RUNNING,
  /** Its job has left the queue, and is not yet in accounting. */
  UNSEEN,
  /** Its attempt is over, and has yet to get a verdict or to be published. */
  ENDING,
  WON,
  /** It gets no more attempts unless a person asks. */
  FAILED,
  CANCELLED;

  boolean isUnderway() {
    return this == QUEUED || this == RUNNING || this == UNSEEN || this == ENDING;
  }
}
