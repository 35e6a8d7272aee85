package dev.plumbline.runner.system;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C, SIGTERM and SIGHUP into something that a loop can ask about, while it is open. */
public final class Interrupt implements AutoCloseable {
  private static final Duration TIME_TO_WIND_UP = Duration.ofMinutes(2);

  private final CountDownLatch signalled = new CountDownLatch(1);
  private final Thread hook = new Thread(this::holdShutdown);

  public Interrupt() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Waits, and says whether a signal has come. */
  public boolean arrivesWithin(Duration time) {
    try {
      return signalled.await(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return true;
    }
  }

  public static void sleep(Duration time) {
    try {
      Thread.sleep(time);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** The main thread halts the JVM when it has wound up. */
  private void holdShutdown() {
    signalled.countDown();
    sleep(TIME_TO_WIND_UP);
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      // The signal has come, and the hook is running.
    }
  }
}
