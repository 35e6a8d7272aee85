package dev.plumbline.runner.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.journal.Failure;
import dev.plumbline.runner.system.Sources;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** A process of the job that ends when its stdin closes, and so also when the job is killed. */
public final class ChildProcess implements AutoCloseable {
  private static final Duration EXIT_TIMEOUT = Duration.ofSeconds(15);

  private static final Duration CLEAN_UP_TIMEOUT = Duration.ofMinutes(5);

  private final Process process;
  private final Set<ProcessHandle> descendants = new HashSet<>();

  private ChildProcess(Process process) {
    this.process = process;
  }

  public static ChildProcess start(ProcessBuilder command) throws AttemptStoppedException {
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

  public Process process() {
    return process;
  }

  public void send(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException _) {
      // It has ended, which its owner notices.
    }
  }

  public void requestStop() {
    process.descendants().forEach(descendants::add);
    try {
      process.getOutputStream().close();
    } catch (IOException _) {
      // It has ended already.
    }
  }

  @Override
  public void close() {
    close(EXIT_TIMEOUT);
  }

  private void close(Duration timeout) {
    requestStop();
    try {
      if (!process.waitFor(timeout)) {
        process.destroy(); // On SIGTERM `srun` kills its step. After SIGKILL it could not.
        process.waitFor(Duration.ofSeconds(2));
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  /**
   * For a step that deletes an unpacked image as it ends, which may take minutes on a shared disk.
   */
  public void closeAfterCleanUp() {
    close(CLEAN_UP_TIMEOUT);
  }

  /** Waits briefly for the reader thread to read the remaining output. */
  public static void drain(Thread reader) {
    try {
      reader.join(Duration.ofSeconds(1));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
