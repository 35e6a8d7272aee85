package dev.plumbline.cli;

import dev.plumbline.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Shows the progress of long work: one updating line on a terminal, otherwise a line per change.
 */
final class ProgressLine {
  private static final Duration INITIAL_DELAY = Duration.ofSeconds(1);
  private static final Duration TERMINAL_INTERVAL = Duration.ofMillis(200);
  private static final Duration LOG_INTERVAL = Duration.ofSeconds(10);
  private static final String CLEAR_LINE = "\r\033[K";

  private ProgressLine() {}

  /** Shows progress for work that reports its current activity through a callback. */
  static <T> T showing(Console console, Function<Consumer<String>, T> work) {
    AtomicReference<String> activity = new AtomicReference<>("working");
    return showing(
        console,
        () -> Words.fill("plumb: {}", String.valueOf(activity.get())),
        () -> work.apply(activity::set));
  }

  static <T> T showing(Console console, Supplier<String> progress, Supplier<T> work) {
    if (console.json()) {
      return work.get();
    }
    Semaphore done = new Semaphore(0);
    Thread ticker = Thread.ofPlatform().daemon().start(() -> tick(console, progress, done));
    try {
      return work.get();
    } finally {
      done.release();
      try {
        ticker.join();
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Prints a permanent line above the progress line. */
  static void printAbove(Console console, String line) {
    console.note((console.terminal().interactive() ? CLEAR_LINE : "") + line);
  }

  private static void tick(Console console, Supplier<String> progress, Semaphore done) {
    boolean inPlace = console.terminal().interactive();
    Instant start = Instant.now();
    String erase = "";
    String last = "";
    try {
      for (Duration wait = INITIAL_DELAY;
          !done.tryAcquire(wait.toMillis(), TimeUnit.MILLISECONDS);
          wait = inPlace ? TERMINAL_INTERVAL : LOG_INTERVAL) {
        String line = progress.get();
        if (!inPlace && line.equals(last)) {
          continue; // A log needs only the changes.
        }
        last = line;
        erase = inPlace ? CLEAR_LINE : "";
        console.write(
            erase
                + line
                + " ("
                + Words.duration(Duration.between(start, Instant.now()).toSeconds())
                + ")"
                + (inPlace ? "" : "\n"));
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    console.write(erase);
  }
}
