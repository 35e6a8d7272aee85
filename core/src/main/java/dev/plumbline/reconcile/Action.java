package dev.plumbline.reconcile;

import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Failure;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.List;

/** One thing to do for a run. */
public sealed interface Action {
  /**
   * Add the decision to the journal under this number and carry it out, unless another process has
   * used the number first.
   */
  record Decide(int number, Decision decision) implements Action {}

  /** Accept this job as the result of the submission, record its attempts, and release the job. */
  record Adopt(LoggedDecision submission, long job) implements Action {}

  /** Abandon a journal entry that has produced no result. */
  record Abandon(LoggedDecision entry) implements Action {}

  /** Record that the scheduler does not show an attempt's job, and how long to wait for the job. */
  record AwaitAccounting(Decision.AttemptRef attempt, SchedulerObservation observation)
      implements Action {}

  /** Give an attempt a failed verdict, unless it has one. */
  record Fail(Decision.AttemptRef attempt, Failure failure) implements Action {}

  /** Write the winner of an attempt whose verdict is a success. */
  record Publish(Decision.AttemptRef attempt) implements Action {}

  /** Cancel jobs that the run no longer needs. */
  record CancelJobs(List<Job> jobs) implements Action {}

  /** Have a watcher start when one of these arrays ends, or at once if there is none. */
  record Watch(List<Long> after) implements Action {}
}
