package dev.plumbline.cli;

import dev.plumbline.runner.system.RunnerException;
import java.util.Optional;

/** Follows a run, or all the stages of a workflow. */
interface Display {
  /** The run that is under way, or was the last. */
  RunDisplay current() throws RunnerException;

  /** For a program that shows progress in its own way. */
  void reportProgress(boolean isOn);

  /**
   * Gives the jobs all that they read, and then lets failed or cancelled shards go on: one, or all.
   */
  void resume(Optional<Integer> shard, boolean downloads) throws RunnerException;

  /** Submits the work, and returns once it can continue without this process. */
  Exit launch() throws RunnerException;

  /** Returns when the work is over. */
  Exit waitAndShow() throws RunnerException;

  Exit cancel() throws RunnerException;

  /** Shows the status. If the scheduler does not answer, shows the recorded state instead. */
  Exit status() throws RunnerException;

  /** Shows the status repeatedly, and changes nothing. */
  Exit watch() throws RunnerException;
}
