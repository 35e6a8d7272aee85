package dev.plumbline.runner.node.workers;

import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobClock;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.Preparation;
import dev.plumbline.wire.ToWorker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A job's workers, by the dispatcher's numbers, and their messages in one queue. */
public final class Workers {
  private final WorkerLink.Launcher launcher;
  private final Preparation preparation;
  private final JobClock clock;
  private final Map<Integer, WorkerLink> links = new TreeMap<>();
  private final Map<Integer, Long> lastHeard = new HashMap<>();
  private final BlockingQueue<Message> messages = new LinkedBlockingQueue<>();

  record Message(int worker, FromWorker body) {}

  public Workers(WorkerLink.Launcher launcher, Preparation preparation, JobClock clock) {
    this.launcher = launcher;
    this.preparation = preparation;
    this.clock = clock;
  }

  void start(int worker) throws AttemptStoppedException, RunnerException {
    links.put(worker, launcher.start(preparation, body -> messages.add(new Message(worker, body))));
  }

  /** A message to a worker that has ended is dropped. */
  void send(int worker, ToWorker message) {
    Optional.ofNullable(links.get(worker)).ifPresent(link -> link.send(message));
  }

  /** The messages since the last call. If there are none, waits up to {@code timeout} for one. */
  List<Message> messages(Duration timeout) {
    List<Message> fresh = new ArrayList<>();
    clock.take(messages, timeout).ifPresent(fresh::add);
    messages.drainTo(fresh);
    fresh.forEach(message -> lastHeard.put(message.worker, clock.elapsedMillis()));
    return fresh;
  }

  /** Removes the workers that have ended, and says why. Their last messages are in the queue. */
  Map<Integer, String> removeEnded() {
    Map<Integer, String> reasons = new TreeMap<>();
    links.forEach((worker, link) -> link.ending().ifPresent(reason -> reasons.put(worker, reason)));
    reasons.keySet().stream().map(links::remove).forEach(WorkerLink::close);
    return reasons;
  }

  /**
   * Ends and removes the workers that have stopped reporting, which they do several times a second.
   */
  List<Integer> stopFrozen(Duration silence) {
    long oldest = clock.elapsedMillis() - silence.toMillis();
    List<Integer> frozen =
        links.keySet().stream()
            .filter(worker -> lastHeard.getOrDefault(worker, oldest) < oldest)
            .toList();
    stop(frozen);
    return frozen;
  }

  /** Ends and removes all workers. Each saves its finished rows first. */
  void stop() {
    stop(List.copyOf(links.keySet()));
  }

  private void stop(List<Integer> workers) {
    List<WorkerLink> stopping = workers.stream().map(links::remove).toList();
    stopping.forEach(WorkerLink::requestStop);
    stopping.forEach(WorkerLink::close);
  }
}
