package dev.plumbline.runner.node;

import dev.plumbline.journal.Failure;
import dev.plumbline.runner.system.Sources;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** A process of the job that ends when its stdin closes, and so also when the job is killed. */
final class ChildProcess implements AutoCloseable {
  private static final Duration TIME_TO_END = Duration.ofSeconds(15);

  private final Process process;
  private final Set<ProcessHandle> descendants = new HashSet<>();

  private ChildProcess(Process process) {
    this.process = process;
  }

  static ChildProcess start(ProcessBuilder command) throws AttemptStoppedException {
    try {
      return new ChildProcess(command.start());
    } catch (IOException failure) {
      throw new AttemptStoppedException(
          Failure.Cause.SETUP,
          "`{}` cannot be started: {}",
          command.command().getFirst(),
          Sources.reason(failure));
    }
  }

  Process process() {
    return process;
  }

  void requestStop() {
    process.descendants().forEach(descendants::add);
    try {
      process.getOutputStream().close();
    } catch (IOException _) {
      // It has ended already.
    }
  }

  @Override
  public void close() {
    requestStop();
    try {
      if (!process.waitFor(TIME_TO_END)) {
        process.destroy(); // `srun` then kills its step, as it could not if it were killed itself.
        process.waitFor(Duration.ofSeconds(2));
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  /** Waits a little for the last of its output. */
  static void drain(Thread reader) {
    try {
      reader.join(Duration.ofSeconds(1));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
