package dev.plumbline.runner.node;

import dev.plumbline.runner.system.RunnerException;

/** The job's own log, which the scheduler keeps. */
public final class JobLog {
  private JobLog() {}

  public interface Write {
    void run() throws RunnerException;
  }

  public static void print(String line) {
    System.err.println("plumb: " + line);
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
