package dev.plumbline.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.plan.JobQueue;
import dev.plumbline.plan.ResolvedPlan;

/**
 * What a scheduler takes of one person's jobs.
 *
 * @param places the most that may be queued or running, less those kept for watchers
 * @param queues whether it can hold jobs back by itself; if not, all that is submitted runs at once
 */
public record Capacity(int arraySize, int places, boolean queues) {
  static final int FOR_WATCHERS = 2;

  public static Capacity ofSlurm(ResolvedPlan plan) {
    JobQueue queue = plan.queue();
    return queue == null
        ? new Capacity(Integer.MAX_VALUE, Integer.MAX_VALUE, true)
        : new Capacity(queue.arraySize(), Math.max(1, queue.submitLimit() - FOR_WATCHERS), true);
  }

  /** Jobs on one machine would share its GPUs, so those run one at a time. */
  public static Capacity ofMachine(ResolvedPlan plan, int cpus) {
    int unasked =
        plan.deployments().isEmpty() ? Math.max(1, cpus / plan.client().authored().cpus()) : 1;
    return new Capacity(
        Integer.MAX_VALUE,
        plan.resolvedGpusPerNode() > 0
            ? 1
            : requireNonNullElse(plan.arrayTasks().maxConcurrent(), unasked),
        false);
  }
}
