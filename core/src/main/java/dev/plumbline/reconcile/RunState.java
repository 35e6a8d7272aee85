package dev.plumbline.reconcile;

/** The state of a whole run. */
public enum RunState {
  QUEUED,
  RUNNING,
  MERGING,
  SUCCEEDED,
  FAILED,
  CANCELLED;

  /** Whether nothing more happens unless the user asks. */
  public boolean isOver() {
    return compareTo(SUCCEEDED) >= 0;
  }
}
