package dev.plumbline.reconcile;

import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import org.jspecify.annotations.Nullable;

/**
 * One job, or one task of an array, as the scheduler shows it.
 *
 * @param reason why the job is waiting, as the scheduler reports it
 */
public record ObservedJob(
    Job job, String name, SchedulerObservation.State state, @Nullable String node, String reason) {
  /** The id of the job, or of its array if the job is an array task. */
  public long id() {
    return switch (job) {
      case Job.Single(long id) -> id;
      case Job.ArrayTask task -> task.arrayJobId();
    };
  }

  /** Whether the job is still in the queue. */
  public boolean isLive() {
    return state == SchedulerObservation.State.PENDING
        || state == SchedulerObservation.State.RUNNING
        || state == SchedulerObservation.State.REQUEUED;
  }
}
