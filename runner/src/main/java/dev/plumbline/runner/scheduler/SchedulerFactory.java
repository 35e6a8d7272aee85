package dev.plumbline.runner.scheduler;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.RunnerException;

/** Gives access to one kind of scheduler, for one plan. */
public interface SchedulerFactory {
  /** Fails if jobs cannot be submitted from this machine. */
  void requireAvailable() throws RunnerException;

  /** {@code folder} has the scripts, and {@code records} are its files. */
  Scheduler open(JobNames names, AbsolutePath folder, Records records) throws RunnerException;

  /** How many CPUs a job is to ask for on each node. */
  int cpus();

  /** For a process that runs inside a job. */
  Allocation allocation();
}
