package dev.plumbline.runner.system;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * While open, catches Ctrl-C, SIGTERM and SIGHUP, so that a loop can check whether one has arrived.
 */
public final class Interrupt implements AutoCloseable {
  private static final Duration CLEANUP_TIMEOUT = Duration.ofMinutes(2);

  private final CountDownLatch signalled = new CountDownLatch(1);
  private final Thread hook = new Thread(this::delayShutdown);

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

  /** Keeps the JVM alive. The main thread halts it after cleaning up. */
  private void delayShutdown() {
    signalled.countDown();
    sleep(CLEANUP_TIMEOUT);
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
