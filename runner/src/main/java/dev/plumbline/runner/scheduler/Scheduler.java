package dev.plumbline.runner.scheduler;

import dev.plumbline.journal.Decision;
import dev.plumbline.reconcile.Capacity;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.Job;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Runs one run's jobs. An obstacle means that it could not be asked. */
public interface Scheduler {
  Capacity capacity();

  /** The run's jobs that it still remembers, and how many places the person has taken in all. */
  record Queue(List<ObservedJob> jobs, long queued) {}

  Queue queue() throws RunnerException;

  /** How those of these arrays' tasks that have ended did so; empty if no accounts are kept. */
  Optional<List<ObservedJob>> history(Set<Long> arrays);

  /** What came of asking for a job. */
  sealed interface Reply {}

  /** It has this id. */
  record Accepted(long job) implements Reply {}

  /** There is no job. {@code isTemporary} if the same request may be taken later. */
  record Refused(String reason, boolean isTemporary) implements Reply {}

  /** There may be a job, or may yet be one. */
  record Unanswered() implements Reply {}

  /** Its jobs do not start before {@link #release}. */
  Reply submitHeld(int number, Decision.Submit array) throws RunnerException;

  /** It is no fault if the job is released already, or gone. */
  void release(long job) throws RunnerException;

  void cancel(List<Job> jobs) throws RunnerException;

  /** Has a watcher start when one of these jobs ends, or at once if there is none. */
  Reply watch(List<Long> after) throws RunnerException;

  /** Makes a watcher that has not started wait for one of these jobs instead. */
  void postpone(long watcher, List<Long> after) throws RunnerException;
}
