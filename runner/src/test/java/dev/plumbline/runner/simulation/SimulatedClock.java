package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.runner.node.JobClock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.function.BooleanSupplier;

/** The time of one job. It passes only while the job waits, and then all that is due happens. */
final class SimulatedClock implements JobClock {
  private final Queue<Due> due =
      new PriorityQueue<>(Comparator.comparingLong(Due::millis).thenComparingLong(Due::number));
  private final long limitMillis;
  private long now;
  private long count;

  private record Due(long millis, long number, Runnable action) {}

  SimulatedClock(Duration limit) {
    this.limitMillis = limit.toMillis();
  }

  void after(long millis, Runnable action) {
    due.add(new Due(now + millis, count++, action));
  }

  /** Lets time pass until {@code isDone} holds, or for {@code time} at most. */
  void pass(Duration time, BooleanSupplier isDone) {
    long end = now + time.toMillis();
    while (!isDone.getAsBoolean()) {
      if (due.isEmpty() || due.element().millis > end) {
        now = end;
        break;
      }
      Due next = due.remove();
      now = next.millis;
      next.action.run();
    }
    assertThat(now).as("the job ends before Slurm kills it").isLessThan(limitMillis);
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(now);
  }

  @Override
  public long elapsedMillis() {
    return now;
  }

  @Override
  public <T> Optional<T> take(BlockingQueue<T> queue, Duration timeout) {
    pass(timeout, () -> !queue.isEmpty());
    return Optional.ofNullable(queue.poll());
  }

  @Override
  public boolean isStoppedWithin(Duration time) {
    pass(time, () -> false);
    return false;
  }
}
