package dev.plumbline.runner.node.workers;

import static java.util.Objects.requireNonNull;

import dev.plumbline.launch.PlannedWork;
import dev.plumbline.runner.locking.python.PluginTimes;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.Preparation;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a worker that has loaded Data Designer, so that the next preview need not wait seconds for
 * that.
 */
public final class SpareWorker implements AutoCloseable {
  private final Host host;
  private final Logs logs;
  private @Nullable Need latest;
  private @Nullable Spare spare;

  private record Need(PlannedWork run, Preparation preparation) {}

  private record Spare(
      Preparation preparation,
      Map<String, Instant> plugins,
      WorkerProcess process,
      AtomicReference<Consumer<FromWorker>> listener) {}

  public SpareWorker(Host host, Logs logs) {
    this.host = host;
    this.logs = logs;
  }

  /** The spare worker if it has the same packages and code, or else a new one. */
  public WorkerLink take(PlannedWork run, Preparation preparation, Consumer<FromWorker> listener)
      throws AttemptStoppedException, RunnerException {
    latest = new Need(run, preparation);
    if (spare == null
        || spare.process.ending().isPresent()
        || !spare.preparation.equals(preparation)
        || !spare.plugins.equals(PluginTimes.of(host, run.plan(), run.builder()))) {
      start(latest);
    }
    Spare taken = requireNonNull(spare);
    spare = null;
    taken.listener.set(listener);
    return taken.process;
  }

  /** Starts a worker like the one that was last taken. */
  public void replenish() {
    try {
      if (spare == null && latest != null) {
        start(latest);
      }
    } catch (AttemptStoppedException | RunnerException _) {
      // The next preview starts its own worker, and reports the fault.
    }
  }

  /** A worker sends nothing before it gets its records, so it needs no listener yet. */
  private void start(Need order) throws AttemptStoppedException, RunnerException {
    close();
    AtomicReference<Consumer<FromWorker>> listener = new AtomicReference<>(_ -> {});
    spare =
        new Spare(
            order.preparation,
            PluginTimes.of(host, order.run.plan(), order.run.builder()),
            WorkerProcess.start(
                PythonWorker.of(host, order.run.plan()),
                order.preparation,
                logs,
                message -> requireNonNull(listener.get()).accept(message)),
            listener);
  }

  @Override
  public void close() {
    if (spare != null) {
      spare.process.close();
      spare = null;
    }
  }
}
