package dev.plumbline.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.plan.JobQueue;
import dev.plumbline.plan.ResolvedPlan;

/**
 * The scheduler's limits on one user's jobs.
 *
 * @param places the maximum number of queued or running jobs, minus the places reserved for
 *     watchers
 * @param queues whether the scheduler can keep jobs waiting; if not, every submitted job starts at
 *     once
 */
public record Capacity(int arraySize, int places, boolean queues) {
  static final int FOR_WATCHERS = 2;

  public static Capacity ofSlurm(ResolvedPlan plan) {
    JobQueue queue = plan.queue();
    return queue == null
        ? new Capacity(Integer.MAX_VALUE, Integer.MAX_VALUE, true)
        : new Capacity(queue.arraySize(), Math.max(1, queue.submitLimit() - FOR_WATCHERS), true);
  }

  /** Jobs on one machine would share its GPUs, so jobs that use GPUs run one at a time. */
  public static Capacity ofMachine(ResolvedPlan plan, int cpus) {
    int defaultConcurrency =
        plan.deployments().isEmpty() ? Math.max(1, cpus / plan.client().authored().cpus()) : 1;
    return new Capacity(
        Integer.MAX_VALUE,
        plan.resolvedGpusPerNode() > 0
            ? 1
            : requireNonNullElse(plan.arrayTasks().maxConcurrent(), defaultConcurrency),
        false);
  }
}
