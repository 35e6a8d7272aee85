package dev.plumbline.reconcile;

import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import org.jspecify.annotations.Nullable;

/**
 * One job, or one task of an array, as the scheduler shows it.
 *
 * @param reason why it waits, in the scheduler's word
 */
public record ObservedJob(
    Job job, String name, SchedulerObservation.State state, @Nullable String node, String reason) {
  /** Its own id, or its array's. */
  public long id() {
    return switch (job) {
      case Job.Single(long id) -> id;
      case Job.ArrayTask task -> task.arrayJobId();
    };
  }

  /** Whether it still has a place in the queue. */
  public boolean isLive() {
    return state == SchedulerObservation.State.PENDING
        || state == SchedulerObservation.State.RUNNING
        || state == SchedulerObservation.State.REQUEUED;
  }
}
