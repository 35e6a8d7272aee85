package dev.plumbline.runner.scheduler;

import dev.plumbline.reconcile.JobNames;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.RunnerException;

/** Gives access to one kind of scheduler, for one plan. */
public interface SchedulerFactory {
  /** Fails if jobs cannot be submitted from this machine. */
  void requireAvailable() throws RunnerException;

  Scheduler open(JobNames names, Records records) throws RunnerException;

  /** How many CPUs a job is to ask for on each node. */
  int cpus();

  /** For a process that runs inside a job. */
  Allocation allocation();
}
