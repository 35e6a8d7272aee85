package dev.plumbline.reconcile;

/** The state of one shard. */
public enum ShardState {
  /** The shard needs to be submitted, for the first time or again. */
  WAITING,
  QUEUED,
  RUNNING,
  /** The shard's job has left the queue, and is not yet in accounting. */
  UNSEEN,
  /** The attempt is over, but still needs a verdict or still needs to be published. */
  ENDING,
  WON,
  /** The shard gets no more attempts unless the user asks. */
  FAILED,
  CANCELLED;

  public boolean isUnderway() {
    return this == QUEUED || this == RUNNING || this == UNSEEN || this == ENDING;
  }
}
