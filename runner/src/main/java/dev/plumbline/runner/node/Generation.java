package dev.plumbline.runner.node;

import static java.util.Objects.requireNonNull;

import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.pace.Governor;
import dev.plumbline.runner.protocol.ProgressLog;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Passes messages between the workers and the two that decide: the dispatcher and the governor. */
final class Generation implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(50);
  private static final long PACING_MILLIS = 100;
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(20);

  private final Dispatcher dispatcher;
  private final Governor governor;
  private final Workers workers;
  private final Serving serving;
  private final ProgressMeter meter;
  private final Logs logs;
  private final Duration longestSilence;
  private final long start = System.nanoTime();
  private Node.@Nullable Mapping shard;
  private long lastPaced = -1;
  private Order.@Nullable Finish finish;

  /** What the dispatcher has decided, and what a worker says of the file that it has written. */
  record Result(Order.Finish finish, Node reply) {}

  /** The first worker starts at once, since it takes seconds to load. */
  Generation(
      Workload workload,
      ProgressLog progress,
      WorkerRequest request,
      Governor governor,
      Serving serving,
      Logs logs,
      Workers.Launcher launcher)
      throws AttemptStoppedException, RunnerException {
    this.dispatcher = new Dispatcher(workload);
    this.governor = governor;
    this.workers = new Workers(launcher);
    this.serving = serving;
    this.meter =
        new ProgressMeter(progress, workload.records().length(), dispatcher, governor, serving);
    this.logs = logs;
    this.longestSilence = LONGEST_SILENCE.plusSeconds(request.longestTimeout());
    dispatch(new Event.Capacity(0, governor.workers()));
  }

  /** Lets the workers get ready while the servers start. */
  void prepare(Node.Mapping description) {
    shard = description;
    workers.send(Order.Start.FIRST.worker(), WorkerMessages.start(Order.Start.FIRST, description));
  }

  /**
   * Waits briefly for the workers' messages, and handles them. Empty until the rows are written.
   */
  Optional<Result> step() throws AttemptStoppedException, RunnerException {
    Map<Integer, String> ended = workers.removeEnded();
    requireSignOfLife();
    if (finish == null) {
      workers
          .stopFrozen(LONGEST_SILENCE)
          .forEach(worker ->
              ended.put(
                  worker,
                  "the worker has not reported for "
                      + Words.duration(LONGEST_SILENCE.toSeconds())));
    }
    for (Workers.Message message : workers.messages(TICK)) {
      switch (WorkerMessages.kind(message)) {
        case "finished" -> {
          return Optional.of(new Result(requireNonNull(finish), message.body()));
        }
        case "fault" ->
            throw new AttemptStoppedException(
                Json.isTrue(message.body().get("is_service"))
                    ? Failure.Cause.SERVICE
                    : Failure.Cause.ROWS,
                "{}",
                logs.scrub(requireNonNull(message.body().string("message"))));
        default -> {
          Optional<Event> event = measure(message);
          if (event.isPresent()) {
            dispatch(event.get());
          }
        }
      }
    }
    for (Map.Entry<Integer, String> lost : ended.entrySet()) {
      governor.forget(lost.getKey());
      meter.resetSilence();
      dispatch(new Event.WorkerLost(lost.getKey(), lost.getValue()));
      JobLog.print(lost.getValue() + "; its open records are made again");
    }
    if (serving.hasServed() && dispatcher.hasReadyWorker() && finish == null) {
      pace();
    }
    meter.writeIfDue();
    return Optional.empty();
  }

  /** Whether no more requests will be sent. */
  boolean isWriting() {
    return finish != null;
  }

  private Optional<Event> measure(Workers.Message message) {
    if (WorkerMessages.kind(message).equals("counted")) {
      governor.report(message.worker(), WorkerMessages.report(message));
      meter.count(
          WorkerMessages.usage(message), Json.isTrue(message.body().get("has_passed_test")));
      WorkerMessages.judged(message).forEach(serving::count);
    }
    Optional<Event> event = WorkerMessages.event(message, logs);
    if (event.orElse(null) instanceof Event.Saved saved) {
      meter.saved(saved.rows());
    } else if (event.orElse(null) instanceof Event.Surveyed survey) {
      meter.surveyed(survey.missing());
    } else if (event.orElse(null) instanceof Event.Failed(int _, RecordFailure failure)
        && failure.cause() == RecordFailure.Cause.BUSY) {
      meter.throttled(failure);
    }
    return event;
  }

  private void pace() throws AttemptStoppedException, RunnerException {
    long now = now();
    boolean isFirst = lastPaced < 0;
    if (isFirst || now - lastPaced >= PACING_MILLIS) {
      Governor.Decision decision =
          governor.step(dispatcher.records(), serving.loads(), isFirst ? 0 : now - lastPaced);
      lastPaced = now;
      meter.begin();
      decision
          .shares()
          .forEach((worker, shares) -> workers.send(worker, WorkerMessages.limit(shares)));
      dispatch(new Event.Capacity(decision.window(), decision.workers()));
    }
  }

  /**
   * Requests have no timeout, so this ends the wait for a provider that hangs or refuses
   * everything. A worker tests a silent model with a small request, so one long answer never ends
   * here.
   */
  private void requireSignOfLife() throws AttemptStoppedException {
    if (finish == null && meter.withoutSignOfLife().compareTo(longestSilence) > 0) {
      throw new AttemptStoppedException(
          Failure.of(
              Failure.Cause.WORKER,
              "no token has come for "
                  + Words.duration(longestSilence.toSeconds())
                  + ", though requests were open"
                  + meter.throttling().map(words -> "; " + words).orElse("")));
    }
  }

  private void dispatch(Event event) throws AttemptStoppedException, RunnerException {
    for (Order order : dispatcher.on(event, now())) {
      switch (order) {
        case Order.Start begun -> start(begun);
        case Order.Make make -> workers.send(make.worker(), WorkerMessages.make(make));
        case Order.Retry retry -> workers.send(retry.worker(), WorkerMessages.retry(retry));
        case Order.Drop drop -> workers.send(drop.worker(), WorkerMessages.drop(drop));
        case Order.Save(int worker) -> workers.send(worker, WorkerMessages.save());
        case Order.Abort(Failure.Cause cause, String reason) -> {
          serving.watch(); // If a server has died, report that as the cause instead.
          throw new AttemptStoppedException(Failure.of(cause, reason).withLog(WorkerProcess.LOG));
        }
        case Order.Finish last -> {
          finish = last;
          workers.send(last.worker(), WorkerMessages.finish(last));
          meter.write(); // Write now, so that shutdown time does not count in the rate.
        }
      }
    }
  }

  private void start(Order.Start order) throws AttemptStoppedException, RunnerException {
    workers.start(order.worker());
    if (shard != null) {
      JobLog.print("starting worker " + order.worker());
      workers.send(order.worker(), WorkerMessages.start(order, shard));
    }
  }

  private long now() {
    return (System.nanoTime() - start) / 1_000_000;
  }

  /** The workers save their finished rows as they stop, and those rows count as progress. */
  @Override
  public void close() {
    var _ = workers.stop();
    workers.messages(Duration.ZERO).forEach(this::measure);
    meter.write();
  }
}
