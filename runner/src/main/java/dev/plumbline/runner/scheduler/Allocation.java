package dev.plumbline.runner.scheduler;

import dev.plumbline.runner.system.RunnerException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What the scheduler has given to the job that this process runs in. */
public interface Allocation {
  String ownNode();

  /** All the job's nodes, this one first. */
  List<String> nodes() throws RunnerException;

  /** When the scheduler will end the job, if it says. */
  Optional<Instant> endTime();

  /** Turns a job step's arguments into a command that runs in its own process group. */
  List<String> command(List<String> words) throws RunnerException;
}
