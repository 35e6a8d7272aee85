package dev.plumbline.runner.node;

import dev.plumbline.runner.system.Interrupt;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * All of a job's reading of the time and all its waiting, so that a simulation can stand in for
 * both.
 */
public interface JobClock extends InstantSource {
  /** Since the job began. Unlike the time of day, it never jumps. */
  long elapsedMillis();

  /** Waits for the next item. */
  <T> Optional<T> take(BlockingQueue<T> queue, Duration timeout);

  /** Waits, and says whether the job has been told to stop. */
  boolean isStoppedWithin(Duration time);

  static JobClock system(Interrupt interrupt) {
    long start = System.nanoTime();
    return new JobClock() {
      @Override
      public Instant instant() {
        return Instant.now();
      }

      @Override
      public long elapsedMillis() {
        return (System.nanoTime() - start) / 1_000_000;
      }

      @Override
      public <T> Optional<T> take(BlockingQueue<T> queue, Duration timeout) {
        try {
          return Optional.ofNullable(queue.poll(timeout.toMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException _) {
          Thread.currentThread().interrupt();
          return Optional.empty();
        }
      }

      @Override
      public boolean isStoppedWithin(Duration time) {
        return interrupt.arrivesWithin(time);
      }
    };
  }
}
