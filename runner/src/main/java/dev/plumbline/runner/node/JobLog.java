package dev.plumbline.runner.node;

import dev.plumbline.runner.system.RunnerException;
import java.util.function.Consumer;

/** The job's own log, which the scheduler keeps. */
public final class JobLog {
  private static final ScopedValue<Consumer<String>> READER = ScopedValue.newInstance();

  private JobLog() {}

  public interface Write {
    void run() throws RunnerException;
  }

  public static void print(String line) {
    READER.orElse(each -> System.err.println("plumb: " + each)).accept(line);
  }

  /** For a job that runs inside a command, whose error stream is not a log. */
  public static void redirect(Consumer<String> reader, Write job) throws RunnerException {
    ScopedValue.where(READER, reader)
        .call(() -> {
          job.run();
          return true;
        });
  }

  /**
   * For a record that is only informational: failing to write it must not lose the attempt's rows.
   */
  public static void bestEffort(Write write) {
    try {
      write.run();
    } catch (RunnerException exception) {
      print(exception.reason());
    }
  }
}
