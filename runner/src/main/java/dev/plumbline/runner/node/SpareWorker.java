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
  private @Nullable Spare spare;

  private record Spare(
      Node preparation,
      Map<String, Instant> plugins,
      WorkerProcess process,
      AtomicReference<Consumer<Node>> listener) {}

  SpareWorker(Host host, Logs logs) {
    this.host = host;
    this.logs = logs;
  }

  /** A worker sends nothing before it gets its records, so it needs no listener yet. */
  void warmUp(WorkerRequest run, Node preparation) throws AttemptStoppedException, RunnerException {
    close();
    AtomicReference<Consumer<Node>> listener = new AtomicReference<>(_ -> {});
    spare =
        new Spare(
            preparation,
            PluginTimes.of(host, run.plan(), run.builder()),
            WorkerProcess.start(
                host,
                run.plan(),
                preparation,
                logs,
                message -> requireNonNull(listener.get()).accept(message)),
            listener);
  }

  /** The spare worker if it has the same packages and code, or else a new one. */
  WorkerProcess take(WorkerRequest run, Node preparation, Consumer<Node> listener)
      throws AttemptStoppedException, RunnerException {
    if (spare == null
        || spare.process.ending().isPresent()
        || !Arrays.equals(
            Canonical.COMPACT.bytes(spare.preparation), Canonical.COMPACT.bytes(preparation))
        || !spare.plugins.equals(PluginTimes.of(host, run.plan(), run.builder()))) {
      warmUp(run, preparation);
    }
    Spare taken = requireNonNull(spare);
    spare = null;
    taken.listener.set(listener);
    return taken.process;
  }

  @Override
  public void close() {
    if (spare != null) {
      spare.process.close();
      spare = null;
    }
  }
}
