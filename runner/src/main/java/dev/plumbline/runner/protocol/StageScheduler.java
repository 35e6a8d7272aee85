package dev.plumbline.runner.protocol;

import dev.plumbline.journal.Decision;
import dev.plumbline.reconcile.Capacity;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Gives a stage's run the workflow's watcher in place of its own. So a workflow takes no more
 * places in the queue than a run, and its watcher outlives each stage.
 *
 * @param whole the scheduler of the workflow's folder, which has only watchers
 */
public record StageScheduler(Scheduler run, JobNames names, Scheduler whole) implements Scheduler {
  @Override
  public Capacity capacity() {
    return run.capacity();
  }

  /**
   * A watcher that a command has given the run itself would not start the next stage, so it does
   * not count.
   */
  @Override
  public Queue queue() throws RunnerException {
    Stream<ObservedJob> watchers =
        whole.queue().jobs().stream()
            .map(each ->
                new ObservedJob(
                    each.job(), names.watcher(), each.state(), each.node(), each.reason()));
    Queue own = run.queue();
    return new Queue(
        Stream.concat(
                own.jobs().stream().filter(each -> !each.name().equals(names.watcher())), watchers)
            .toList(),
        own.queued());
  }

  @Override
  public Optional<List<ObservedJob>> history(Set<Long> arrays) {
    return run.history(arrays);
  }

  @Override
  public Reply submitHeld(int number, Decision.Submit array) throws RunnerException {
    return run.submitHeld(number, array);
  }

  @Override
  public void release(long job) throws RunnerException {
    run.release(job);
  }

  /** A run that has ended cancels its last watcher, but the next stage needs that one. */
  @Override
  public void cancel(List<Job> jobs) throws RunnerException {
    Optional<Job> spared =
        whole.queue().jobs().stream()
            .filter(each -> each.state() == SchedulerObservation.State.PENDING)
            .min(Comparator.comparingLong(ObservedJob::id))
            .map(ObservedJob::job);
    List<Job> others = jobs.stream().filter(job -> !spared.equals(Optional.of(job))).toList();
    if (!others.isEmpty()) {
      run.cancel(others);
    }
  }

  @Override
  public Reply watch(List<Long> after) throws RunnerException {
    return whole.watch(after);
  }

  @Override
  public void postpone(long watcher, List<Long> after) throws RunnerException {
    whole.postpone(watcher, after);
  }
}
