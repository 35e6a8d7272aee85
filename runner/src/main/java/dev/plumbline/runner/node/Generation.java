package dev.plumbline.runner.node;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the dispatcher's orders, by passing messages between the dispatcher and the worker.
 */
final class Generation implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(50);
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(20);

  private final Workload workload;
  private final Dispatcher dispatcher;
  private final Serving serving;
  private final ProgressMeter meter;
  private final Logs logs;
  private final Launcher launcher;
  private final Duration longestSilence;
  private final long start = System.nanoTime();
  private WorkerProcess worker;
  private int workers;
  private Node.Mapping shard = Node.Mapping.EMPTY;
  private Node providers = Node.Mapping.EMPTY;
  private Order.@Nullable Finish finish;

  /** Starts a worker. */
  interface Launcher {
    WorkerProcess start() throws AttemptStoppedException, RunnerException;
  }

  /** What the dispatcher has decided, and what the worker says of the file that it has written. */
  record Result(Order.Finish finish, Node reply) {}

  /** The worker starts at once, since it takes seconds to load. */
  Generation(Attempt attempt, WorkerRequest request, Serving serving, Logs logs, Launcher launcher)
      throws AttemptStoppedException, RunnerException {
    this.workload = Workload.of(request.plan(), attempt.shard(), request.concurrency());
    this.dispatcher = new Dispatcher(workload);
    this.serving = serving;
    this.meter = new ProgressMeter(attempt, dispatcher, serving);
    this.logs = logs;
    this.launcher = launcher;
    this.longestSilence = LONGEST_SILENCE.plusSeconds(request.longestTimeout());
    this.worker = launcher.start();
  }

  /** Lets the worker read its seed while the servers start. */
  void prepare(Node.Mapping description) {
    shard = description;
    worker.send(shard.with("name", "worker-" + ++workers));
  }

  void begin(Node modelProviders) {
    providers = modelProviders;
    worker.send(providers);
  }

  /**
   * Waits briefly for the worker's messages, and handles them. Empty until the rows are written.
   */
  Optional<Result> step() throws AttemptStoppedException, RunnerException {
    for (Node message : worker.events(TICK)) {
      switch (WorkerMessages.kind(message)) {
        case "finished" -> {
          return Optional.of(new Result(requireNonNull(finish), message));
        }
        case "fault" ->
            throw new AttemptStoppedException(
                Failure.Cause.ROWS, "{}", logs.scrub(requireNonNull(message.string("message"))));
        default -> {
          Optional<Event> event = measure(message);
          if (event.isPresent()) {
            dispatch(event.get());
          }
        }
      }
    }
    dispatch(
        worker
            .ending()
            .or(this::stall)
            .<Event>map(Event.WorkerLost::new)
            .orElseGet(Event.Tick::new));
    meter.writeIfDue();
    return Optional.empty();
  }

  private Optional<Event> measure(Node message) {
    Optional<Event> event = WorkerMessages.event(message, logs);
    if (WorkerMessages.kind(message).equals("counted")) {
      meter.count(WorkerMessages.usage(message), Json.number(message.get("open_requests")));
    } else if (event.orElse(null) instanceof Event.Saved(long rows)) {
      meter.saved(rows);
    } else if (event.orElse(null) instanceof Event.Ready ready) {
      meter.saved(rowsWithout(ready.missing()));
    } else if (event.orElse(null) instanceof Event.Failed(RecordFailure failure)
        && failure.cause() == RecordFailure.Cause.BUSY) {
      meter.throttled(failure);
    }
    return event;
  }

  private long rowsWithout(List<RecordRange> missing) {
    return workload.records().length() - missing.stream().mapToLong(RecordRange::length).sum();
  }

  /** Requests have no timeout, so this check is what frees the GPUs when a server hangs. */
  private Optional<String> stall() {
    return finish == null && meter.silence().compareTo(longestSilence) > 0
        ? Optional.of(
            "no token has come for "
                + Words.duration(longestSilence.toSeconds())
                + ", though requests were open"
                + meter.throttling().map(words -> "; " + words).orElse(""))
        : Optional.empty();
  }

  private void dispatch(Event event) throws AttemptStoppedException, RunnerException {
    for (Order order : dispatcher.on(event, (System.nanoTime() - start) / 1_000_000)) {
      switch (order) {
        case Order.Make(List<Long> records) -> worker.send(WorkerMessages.make(records));
        case Order.Retry(long record, Order.Scope scope) ->
            worker.send(WorkerMessages.retry(record, scope));
        case Order.Drop(long record) -> worker.send(WorkerMessages.drop(record));
        case Order.Restart _ -> restart(((Event.WorkerLost) event).reason());
        case Order.Abort(String reason) -> {
          serving.requireAlive(); // If a server has died, report that as the cause instead.
          throw new AttemptStoppedException(
              Failure.of(Failure.Cause.WORKER, reason).withLog(WorkerProcess.LOG));
        }
        case Order.Finish last -> {
          finish = last;
          worker.send(WorkerMessages.finish(last.missing()));
          meter.saved(rowsWithout(last.missing()));
          meter.write(); // Write now, so that shutdown time does not count in the rate.
          serving.close(); // The servers stop while the worker writes.
        }
      }
    }
  }

  private void restart(String reason) throws AttemptStoppedException, RunnerException {
    JobLog.print(reason + "; starting another worker");
    stopWorker();
    meter.resetSilence();
    worker = launcher.start();
    prepare(shard);
    begin(providers);
  }

  /** The worker saves its finished rows as it stops, and those rows count as progress. */
  private void stopWorker() {
    worker.close();
    worker.events(Duration.ZERO).forEach(this::measure);
  }

  @Override
  public void close() {
    stopWorker();
    meter.write();
  }
}
