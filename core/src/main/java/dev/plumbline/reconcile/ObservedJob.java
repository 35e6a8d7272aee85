package dev.plumbline.reconcile;

import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One job, or one task of an array, as the scheduler shows it.
 *
 * @param reason why the job is waiting, as the scheduler reports it
 */
public record ObservedJob(
    Job job, String name, SchedulerObservation.State state, @Nullable String node, String reason) {
  private static final Pattern LASTING_REASON =
      Pattern.compile(
          "QOSMin.*|.*Per(Job|Node)(Limit)?|Partition(TimeLimit|NodeLimit|Config|Inactive)|Invalid(QOS|Account)|(QOS|Account)NotAllowed|BadConstraints|DependencyNeverSatisfied");

  /** Whether the job waits for a limit or a setting, and not for its turn. */
  public boolean isBlocked() {
    return state == SchedulerObservation.State.PENDING && LASTING_REASON.matcher(reason).matches();
  }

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
