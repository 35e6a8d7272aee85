package dev.plumbline.runner.protocol;

import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Manages a run when no command is attached to it. On a scheduler with a queue, the watcher is a
 * small job. It queues a successor as soon as it starts, and exits when there is nothing to do but
 * wait.
 */
public record Watcher(Reconciler reconciler, Scheduler scheduler, @Nullable Long job) {
  /** Whether the watcher may exit now. If not, the caller waits briefly and calls this again. */
  public boolean step() throws RunnerException {
    boolean isBarred =
        job != null
            && successors(reconciler.look()).isEmpty()
            && scheduler.watch(List.of(job)) instanceof Scheduler.Refused refused
            && refused.isBarredHere();
    RunSnapshot snapshot = reconciler.reconcile(false);
    // A watcher that may not submit would only delay a command on a login node that may.
    if (snapshot.state().isOver()
        || (isBarred && snapshot.journalSummary().setback().isPresent())) {
      return true;
    }
    List<Long> successors = successors(snapshot);
    List<Long> olderWatchers =
        snapshot.watchersThatAre(SchedulerObservation.State.RUNNING).stream()
            .filter(id -> job != null && id < job)
            .toList();
    // Only the end of a job starts a successor, so stay while waiting for anything else.
    boolean awaitsOnlyJobs =
        snapshot.journalSummary().unsettled().isEmpty()
            && snapshot.shardsThatAre(ShardState.UNSEEN).isEmpty();
    // Give way to older watchers: two that both stayed would use the job slots that the run's own
    // jobs need.
    List<Long> awaited =
        !olderWatchers.isEmpty()
            ? olderWatchers
            : awaitsOnlyJobs ? snapshot.liveArrays() : List.of();
    // If watchers fill the slots so that no successor can be queued, one must exit without a
    // successor. It cannot rely on a single older watcher, which may itself be exiting because this
    // one exists.
    boolean hasReplacement = !successors.isEmpty() || olderWatchers.size() > 1;
    if (job == null || !hasReplacement || awaited.isEmpty()) {
      return false;
    }
    for (long successor : successors) {
      scheduler.postpone(successor, awaited);
    }
    return true;
  }

  /** Cancels the queued watchers, after an error that every successor would also have. */
  public void giveUp() throws RunnerException {
    dismissAll(scheduler);
  }

  /** Cancels the watchers that have not started. */
  public static void dismissAll(Scheduler scheduler) throws RunnerException {
    List<Job> waiting =
        scheduler.queue().jobs().stream()
            .filter(each ->
                each.job() instanceof Job.Single
                    && each.state() == SchedulerObservation.State.PENDING)
            .map(ObservedJob::job)
            .toList();
    if (!waiting.isEmpty()) {
      scheduler.cancel(waiting);
    }
  }

  private static List<Long> successors(RunSnapshot snapshot) {
    return snapshot.watchersThatAre(SchedulerObservation.State.PENDING);
  }
}
