package dev.plumbline.runner.node;

import static java.util.Objects.requireNonNull;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.runner.locking.python.PluginTimes;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a worker that has loaded Data Designer, so that the next preview need not wait seconds for
 * that.
 */
final class SpareWorker implements AutoCloseable {
  private final Host host;
  private final Logs logs;
  private @Nullable Order latest;
  private @Nullable Spare spare;

  private record Order(WorkerRequest run, Node preparation) {}

  private record Spare(
      Node preparation,
      Map<String, Instant> plugins,
      WorkerProcess process,
      AtomicReference<Consumer<Node>> listener) {}

  SpareWorker(Host host, Logs logs) {
    this.host = host;
    this.logs = logs;
  }

  /** The spare worker if it has the same packages and code, or else a new one. */
  WorkerProcess take(WorkerRequest run, Node preparation, Consumer<Node> listener)
      throws AttemptStoppedException, RunnerException {
    latest = new Order(run, preparation);
    if (spare == null
        || spare.process.ending().isPresent()
        || !Arrays.equals(
            Canonical.COMPACT.bytes(spare.preparation), Canonical.COMPACT.bytes(preparation))
        || !spare.plugins.equals(PluginTimes.of(host, run.plan(), run.builder()))) {
      start(latest);
    }
    Spare taken = requireNonNull(spare);
    spare = null;
    taken.listener.set(listener);
    return taken.process;
  }

  /** Starts a worker like the one that was last taken. */
  void replenish() {
    try {
      if (spare == null && latest != null) {
        start(latest);
      }
    } catch (AttemptStoppedException | RunnerException _) {
      // The next preview starts its own worker, and reports the fault.
    }
  }

  /** A worker sends nothing before it gets its records, so it needs no listener yet. */
  private void start(Order order) throws AttemptStoppedException, RunnerException {
    close();
    AtomicReference<Consumer<Node>> listener = new AtomicReference<>(_ -> {});
    spare =
        new Spare(
            order.preparation,
            PluginTimes.of(host, order.run.plan(), order.run.builder()),
            WorkerProcess.start(
                host,
                order.run.plan(),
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
