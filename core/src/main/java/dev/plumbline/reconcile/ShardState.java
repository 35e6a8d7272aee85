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
  /** The shard has its rows, and wins once the merge has found that the run needs no more of it. */
  FINISHED,
  WON,
  /** The shard gets no more attempts unless the user asks. */
  FAILED,
  CANCELLED;

  /** Whether the shard is ready for a merge. */
  public boolean hasRows() {
    return this == FINISHED || this == WON;
  }

  public boolean isUnderway() {
    return this == QUEUED || this == RUNNING || this == UNSEEN || this == ENDING;
  }
}
