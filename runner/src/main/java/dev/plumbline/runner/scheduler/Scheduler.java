package dev.plumbline.runner.scheduler;

import dev.plumbline.journal.Decision;
import dev.plumbline.reconcile.Capacity;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.Job;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Runs the jobs of one run. A {@link RunnerException} means that the scheduler could not be
 * reached.
 */
public interface Scheduler {
  Capacity capacity();

  /**
   * The run's jobs that the scheduler still lists, and how many queue slots the user occupies in
   * total.
   */
  record Queue(List<ObservedJob> jobs, long queued) {}

  Queue queue() throws RunnerException;

  /**
   * The final states of the finished tasks of these arrays. Empty if the scheduler has no
   * accounting.
   */
  Optional<List<ObservedJob>> history(Set<Long> arrays);

  /** The result of submitting a job. */
  sealed interface Reply {}

  /** The job was created with this id. */
  record Accepted(long job) implements Reply {}

  /**
   * No job was created. {@code isTemporary} is true if the same request may be accepted later.
   * {@code isBarredHere} is true if only another host may submit it.
   */
  record Refused(String reason, boolean isTemporary, boolean isBarredHere) implements Reply {
    public Refused(String reason, boolean isTemporary) {
      this(reason, isTemporary, false);
    }
  }

  /** The result is unknown: the job may exist, or may still be created. */
  record Unanswered() implements Reply {}

  /** Submits an array whose jobs do not start before {@link #release}. */
  Reply submitHeld(int number, Decision.Submit array) throws RunnerException;

  /** It is not an error if the job is already released, or gone. */
  void release(long job) throws RunnerException;

  void cancel(List<Job> jobs) throws RunnerException;

  /** Submits a watcher that starts when one of these jobs ends, or at once if the list is empty. */
  Reply watch(List<Long> after) throws RunnerException;

  /** Makes a watcher that has not started wait for one of these jobs instead. */
  void postpone(long watcher, List<Long> after) throws RunnerException;
}
