package dev.plumbline.runner.scheduler;

import dev.plumbline.runner.system.RunnerException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What the scheduler has given to the job that this process runs in. */
public interface Allocation {
  /** The scheduler's id of the job. */
  String job();

  String ownNode();

  /** All the job's nodes, this one first. */
  List<String> nodes() throws RunnerException;

  /**
   * The host name or address at which each of these nodes is reached, which need not be its name.
   */
  List<String> addresses(List<String> nodes) throws RunnerException;

  /** Whether the scheduler is taking the nodes away for another job. */
  boolean isPreempted();

  /** When the scheduler will end the job, if it says. */
  Optional<Instant> endTime();

  /** Turns a job step's arguments into a command that runs in its own process group. */
  List<String> command(List<String> words) throws RunnerException;
}
