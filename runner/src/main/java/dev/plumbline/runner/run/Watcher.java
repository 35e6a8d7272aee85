package dev.plumbline.runner.run;

import dev.plumbline.reconcile.Sighting;
import dev.plumbline.reconcile.Situation;
import dev.plumbline.reconcile.Standing;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.scheduler.Scheduler;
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
  public boolean turn() throws Obstacle {
    if (job != null && successors(reconciler.look()).isEmpty()) {
      scheduler.watch(List.of(job));
    }
    Situation situation = reconciler.reconcile(false);
    if (situation.state().isOver()) {
      return true;
    }
    List<Long> successors = successors(situation);
    List<Long> elders =
        situation.watchersThatAre(SchedulerObservation.State.RUNNING).stream()
            .filter(id -> job != null && id < job)
            .toList();
    // Whatever else there is to wait for ends with time, and wakes nobody.
    boolean awaitsOnlyJobs =
        situation.ledger().unsettled().isEmpty()
            && situation.shardsThatAre(Standing.UNSEEN).isEmpty();
    // Two that both stayed would fill the places that the run's own jobs need.
    List<Long> awaited =
        !elders.isEmpty() ? elders : awaitsOnlyJobs ? situation.liveArrays() : List.of();
    // Where they have left no place for a successor, one must go without. A single elder is not
    // enough to rely on, for it may be leaving in favour of this one.
    boolean isRelieved = !successors.isEmpty() || elders.size() > 1;
    if (job == null || !isRelieved || awaited.isEmpty()) {
      return false;
    }
    for (long successor : successors) {
      scheduler.postpone(successor, awaited);
    }
    return true;
  }

  /** For a fault that every successor would meet as well. */
  public void giveUp() throws Obstacle {
    List<Job> waiting =
        scheduler.queue().jobs().stream()
            .filter(each ->
                each.job() instanceof Job.Single
                    && each.state() == SchedulerObservation.State.PENDING)
            .map(Sighting::job)
            .toList();
    if (!waiting.isEmpty()) {
      scheduler.cancel(waiting);
    }
  }

  private static List<Long> successors(Situation situation) {
    return situation.watchersThatAre(SchedulerObservation.State.PENDING);
  }
}
