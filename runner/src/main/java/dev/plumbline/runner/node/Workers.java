package dev.plumbline.runner.node;

import dev.plumbline.document.Node;
import dev.plumbline.runner.system.RunnerException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A job's worker processes, by the dispatcher's numbers, and their messages in one queue. */
final class Workers {
  private final Launcher launcher;
  private final Map<Integer, WorkerProcess> processes = new TreeMap<>();
  private final Map<Integer, Instant> lastHeard = new HashMap<>();
  private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();

  /** Starts a worker that gives its messages to {@code listener}. */
  interface Launcher {
    WorkerProcess start(Consumer<Node> listener) throws AttemptStoppedException, RunnerException;
  }

  record Message(int worker, Node body) {}

  Workers(Launcher launcher) {
    this.launcher = launcher;
  }

  void start(int worker) throws AttemptStoppedException, RunnerException {
    processes.put(worker, launcher.start(body -> messages.add(new Message(worker, body))));
  }

  /** A message to a worker that has ended is dropped. */
  void send(int worker, Node message) {
    Optional.ofNullable(processes.get(worker)).ifPresent(process -> process.send(message));
  }

  /** The messages since the last call. If there are none, waits up to {@code timeout} for one. */
  List<Message> messages(Duration timeout) {
    List<Message> fresh = new ArrayList<>();
    try {
      Optional.ofNullable(messages.poll(timeout.toMillis(), TimeUnit.MILLISECONDS))
          .ifPresent(fresh::add);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    messages.drainTo(fresh);
    fresh.forEach(message -> lastHeard.put(message.worker, Instant.now()));
    return fresh;
  }

  /** Removes the workers that have ended, and says why. Their last messages are in the queue. */
  Map<Integer, String> removeEnded() {
    Map<Integer, String> reasons = new TreeMap<>();
    processes.forEach(
        (worker, process) -> process.ending().ifPresent(reason -> reasons.put(worker, reason)));
    reasons.keySet().stream().map(processes::remove).forEach(WorkerProcess::close);
    return reasons;
  }

  /**
   * Ends and removes the workers that have stopped reporting, which they do several times a second.
   */
  List<Integer> stopFrozen(Duration silence) {
    Instant oldest = Instant.now().minus(silence);
    return stop(
        processes.keySet().stream()
            .filter(worker -> lastHeard.getOrDefault(worker, Instant.MAX).isBefore(oldest))
            .toList());
  }

  /** Ends and removes all workers. Each saves its finished rows first. */
  List<Integer> stop() {
    return stop(List.copyOf(processes.keySet()));
  }

  private List<Integer> stop(List<Integer> workers) {
    List<WorkerProcess> stopping = workers.stream().map(processes::remove).toList();
    stopping.forEach(WorkerProcess::requestStop);
    stopping.forEach(WorkerProcess::close);
    return workers;
  }
}
