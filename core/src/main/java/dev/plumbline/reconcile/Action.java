package dev.plumbline.reconcile;

import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Failure;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.List;

/** One thing to do for a run. */
public sealed interface Action {
  /** Enter this in the journal under this number, and carry it out unless another was quicker. */
  record Decide(int number, Decision decision) implements Action {}

  /** Take this job for the one that a submission became, record its attempts, and release it. */
  record Adopt(LoggedDecision submission, long job) implements Action {}

  /** Give up an entry that nothing has come of. */
  record Abandon(LoggedDecision entry) implements Action {}

  /** Note that an attempt's job is nowhere to be seen, and until when to wait for it. */
  record AwaitAccounting(Decision.Try attempt, SchedulerObservation observation)
      implements Action {}

  /** Give an attempt a failed verdict, unless it has one. */
  record Fail(Decision.Try attempt, Failure failure) implements Action {}

  /** Write the winner of an attempt whose verdict is a success. */
  record Publish(Decision.Try attempt) implements Action {}

  /** End jobs that the run has no use for. */
  record CancelJobs(List<Job> jobs) implements Action {}

  /** Have a watcher start when one of these arrays ends, or at once if there is none. */
  record Watch(List<Long> after) implements Action {}
}
