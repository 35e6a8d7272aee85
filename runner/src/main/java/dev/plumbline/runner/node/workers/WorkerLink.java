package dev.plumbline.runner.node.workers;

import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.Preparation;
import dev.plumbline.wire.ToWorker;
import java.util.Optional;
import java.util.function.Consumer;

/** The job's end of the pipe to one worker. */
public interface WorkerLink extends AutoCloseable {
  /** Starts a worker that gives its messages to {@code listener}, on any thread. */
  interface Launcher {
    WorkerLink start(Preparation preparation, Consumer<FromWorker> listener)
        throws AttemptStoppedException, RunnerException;
  }

  /** A message to a worker that has ended is dropped. */
  void send(ToWorker message);

  /**
   * Why the worker has ended. Empty while it runs. Otherwise the listener has had all its messages.
   */
  Optional<String> ending();

  /** The worker saves its finished rows, and ends. */
  void requestStop();

  /** Stops the worker, and waits for its end. */
  @Override
  void close();
}
