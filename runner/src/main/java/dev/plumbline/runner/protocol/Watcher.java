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
 * Looks after a run that nobody else does. In a queue it is a small job, which leaves as soon as
 * there is only waiting to do, and has a successor in the queue from its first moment.
 */
public record Watcher(Reconciler reconciler, Scheduler scheduler, @Nullable Long job) {
  /** Whether it may now leave. Else it is to wait a little, and take another turn. */
  public boolean step() throws RunnerException {
    if (job != null && successors(reconciler.look()).isEmpty()) {
      scheduler.watch(List.of(job));
    }
    RunSnapshot snapshot = reconciler.reconcile(false);
    if (snapshot.state().isOver()) {
      return true;
    }
    List<Long> successors = successors(snapshot);
    List<Long> olderWatchers =
        snapshot.watchersThatAre(SchedulerObservation.State.RUNNING).stream()
            .filter(id -> job != null && id < job)
            .toList();
    // Whatever else there is to wait for ends with time, and wakes nobody.
    boolean awaitsOnlyJobs =
        snapshot.journalSummary().unsettled().isEmpty()
            && snapshot.shardsThatAre(ShardState.UNSEEN).isEmpty();
    // Two that both stayed would fill the places that the run's own jobs need.
    List<Long> awaited =
        !olderWatchers.isEmpty()
            ? olderWatchers
            : awaitsOnlyJobs ? snapshot.liveArrays() : List.of();
    // Where they have left no place for a successor, one must go without. A single elder is not
    // enough to rely on, for it may be leaving in favour of this one.
    boolean hasReplacement = !successors.isEmpty() || olderWatchers.size() > 1;
    if (job == null || !hasReplacement || awaited.isEmpty()) {
      return false;
    }
    for (long successor : successors) {
      scheduler.postpone(successor, awaited);
    }
    return true;
  }

  /** For a fault that every successor would meet as well. */
  public void giveUp() throws RunnerException {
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
