package dev.plumbline.runner.system;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Work on many files at once. It mostly waits for the file system, so there are more threads than
 * cores.
 */
public final class Parallel {
  private static final int THREADS = 8;

  private Parallel() {}

  /** Work on one item. */
  @FunctionalInterface
  public interface Step<T, R> {
    R apply(T item) throws RunnerException;
  }

  /**
   * The results are in the items' order. If several items fail, the first one's exception is
   * thrown.
   */
  public static <T, R> List<R> map(List<T> items, Step<T, R> step) throws RunnerException {
    List<R> results = new ArrayList<>();
    if (items.size() <= 1) {
      for (T item : items) {
        results.add(step.apply(item));
      }
      return results;
    }
    try (ExecutorService threads = Executors.newFixedThreadPool(THREADS)) {
      for (Future<R> future :
          threads.invokeAll(
              items.stream().<Callable<R>>map(item -> () -> step.apply(item)).toList())) {
        results.add(future.get());
      }
      return results;
    } catch (ExecutionException failure) {
      if (failure.getCause() instanceof RunnerException exception) {
        throw exception;
      }
      throw new IllegalStateException(failure.getCause());
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(interruption);
    }
  }
}
