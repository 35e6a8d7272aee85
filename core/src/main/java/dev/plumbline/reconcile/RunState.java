package dev.plumbline.reconcile;

/** Where a whole run stands. */
public enum RunState {
  QUEUED,
  RUNNING,
  MERGING,
  SUCCEEDED,
  FAILED,
  CANCELLED;

  /** Whether nothing more happens unless a person asks. */
  public boolean isOver() {
    return compareTo(SUCCEEDED) >= 0;
  }
}
