package dev.plumbline.runner.node.workers;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.dispatch.Verdict;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.journal.Failure;
import dev.plumbline.keep.Texts;
import dev.plumbline.pace.Governor;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobClock;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.node.serving.Serving;
import dev.plumbline.runner.protocol.ProgressLog;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Fault;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.ToWorker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Passes messages between the workers and the two that decide: the dispatcher and the governor. */
public final class Generation implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(50);
  private static final long PACING_MILLIS = 100;
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(20);

  private final Dispatcher dispatcher;
  private final Governor governor;
  private final Workers workers;
  private final Serving serving;
  private final ProgressMeter meter;
  private final JobClock clock;
  private final Logs logs;
  private final Duration longestSilence;
  private final List<Segment> saved = new ArrayList<>();
  private int startedWorkers;
  private final RecordRange records;
  private @Nullable Assignment assignment;
  private Texts texts = Texts.inMemory();
  private @Nullable Long lastPaced;
  private Order.@Nullable Finish finish;

  /** What the dispatcher has decided, and what a worker says of the file that it has written. */
  public record Result(Order.Finish finish, FromWorker.Finished reply) {}

  /** What the job does between two steps. It stops the generation by throwing. */
  public interface Pulse {
    void beat() throws AttemptStoppedException, RunnerException;
  }

  /** What is to be made, and how fast. {@code longestTimeout} is the builder's, for one request. */
  public record Task(Workload workload, Governor governor, Duration longestTimeout) {}

  /** The first workers start at once, since they take seconds to load. */
  public Generation(
      Task task, ProgressLog progress, Workers workers, Serving serving, JobClock clock, Logs logs)
      throws AttemptStoppedException, RunnerException {
    this.dispatcher = new Dispatcher(task.workload);
    this.records = task.workload.records();
    this.governor = task.governor;
    this.workers = workers;
    this.serving = serving;
    this.meter = new ProgressMeter(progress, dispatcher, governor, serving, clock);
    this.clock = clock;
    this.logs = logs;
    this.longestSilence = LONGEST_SILENCE.plus(task.longestTimeout);
    dispatch(new Event.Capacity(0, governor.workers()));
  }

  /**
   * Returns when the rows are written. The workers get ready while the servers start.
   *
   * @param compared those of the assignment's settled records
   */
  public Result run(Assignment given, Texts compared, Pulse pulse)
      throws AttemptStoppedException, RunnerException {
    assignment = given;
    texts = compared;
    assign(Order.Start.FIRST, given);
    while (true) {
      Optional<FromWorker.Finished> reply = step();
      if (reply.isPresent()) {
        return new Result(requireNonNull(finish), reply.get());
      }
      pulse.beat();
    }
  }

  /** Whether no more requests will be sent. */
  public boolean isWriting() {
    return finish != null;
  }

  /** Waits briefly for the workers' messages, and handles them. */
  private Optional<FromWorker.Finished> step() throws AttemptStoppedException, RunnerException {
    Map<Integer, String> ended = workers.removeEnded();
    if (finish == null) {
      requireSignOfLife();
      for (int worker : workers.stopFrozen(LONGEST_SILENCE)) {
        ended.put(
            worker,
            "the worker has not reported for " + Words.duration(LONGEST_SILENCE.toSeconds()));
      }
    }
    for (Workers.Message message : workers.messages(TICK)) {
      if (message.body() instanceof FromWorker.Finished reply) {
        return Optional.of(reply);
      } else if (message.body() instanceof Fault fault) {
        throw new AttemptStoppedException(
            fault.kind() == Fault.Kind.SERVICE ? Failure.Cause.SERVICE : Failure.Cause.ROWS,
            "{}",
            logs.scrub(fault.text()));
      }
      Event event = measure(message);
      if (event != null) {
        dispatch(event);
      }
      if (event instanceof Event.Surveyed) {
        meter.surveyed();
      }
    }
    for (Map.Entry<Integer, String> lost : ended.entrySet()) {
      governor.forget(lost.getKey());
      meter.resetSilence();
      // Its records may go to any other worker.
      restore(IntStream.rangeClosed(1, startedWorkers));
      dispatch(new Event.WorkerLost(lost.getKey(), lost.getValue()));
      JobLog.print(lost.getValue() + "; its open records are made again");
    }
    if (!serving.isStarting() && dispatcher.hasReadyWorker() && finish == null) {
      pace();
    }
    meter.writeIfDue();
    return Optional.empty();
  }

  /** Counts what the message reports. Null if it is not for the dispatcher. */
  private @Nullable Event measure(Workers.Message message) {
    int worker = message.worker();
    return switch (message.body()) {
      case FromWorker.Surveyed survey -> {
        List<Segment> settled = requireNonNull(assignment).settled();
        meter.saved(Ranges.count(Segment.finished(settled)));
        yield new Event.Surveyed(
            Ranges.minus(List.of(records), Ranges.unionOf(settled.stream().map(Segment::records))),
            Segment.filtered(settled),
            texts,
            survey.rules(),
            survey.takesBatches(),
            survey.isDivisible());
      }
      case FromWorker.Ruled(Verdict verdict) -> new Event.Judged(worker, verdict);
      case FromWorker.Ready() -> new Event.Ready(worker);
      case FromWorker.Made(List<Long> made) -> new Event.Made(worker, made);
      case FromWorker.Saved(Segment segment) when segment.rule() != null -> {
        saved.add(segment);
        meter.savedColumns(() -> true);
        yield new Event.Saved(worker, segment.records(), segment.rule());
      }
      case FromWorker.Saved(Segment segment) when !segment.isWhole() -> {
        saved.add(segment);
        meter.savedColumns(() -> requireNonNull(assignment).isProgress(segment));
        yield new Event.ColumnsSaved(
            worker, requireNonNull(segment.columns()), Ranges.count(segment.records()));
      }
      case FromWorker.Saved(Segment segment) -> {
        saved.add(segment);
        meter.saved(Ranges.count(segment.records()));
        yield new Event.Saved(worker, segment.records(), null);
      }
      case FromWorker.Failed(RecordFailure reported) -> {
        RecordFailure failure =
            reported.withMessage(Words.fill("{}", logs.scrub(reported.message())));
        if (failure.cause() == RecordFailure.Cause.BUSY) {
          meter.throttled(failure);
        }
        yield new Event.Failed(worker, failure);
      }
      case FromWorker.Counted counted -> {
        governor.report(worker, counted.pace());
        meter.count(counted.usage(), counted.hasPassedTest());
        counted.replicas().forEach(serving::count);
        yield null;
      }
      case Fault _,
          FromWorker.Finished _,
          FromWorker.Progress _,
          FromWorker.Texts _,
          FromWorker.Variables _ ->
          null;
    };
  }

  private void pace() throws AttemptStoppedException, RunnerException {
    long now = clock.elapsedMillis();
    if (lastPaced == null || now - lastPaced >= PACING_MILLIS) {
      long millis = lastPaced == null ? 0 : now - lastPaced;
      // In this order, a model's requests stop before its last replica does.
      serving.balance(governor.demands(), governor.room(dispatcher.records()), millis);
      governor.resize(serving.inService());
      Governor.Decision decision = governor.step(dispatcher.records(), serving.loads(), millis);
      lastPaced = now;
      meter.begin();
      decision
          .shares()
          .forEach((worker, shares) -> workers.send(worker, new ToWorker.Limit(shares)));
      dispatch(new Event.Capacity(decision.window(), decision.workers()));
    }
  }

  /**
   * Requests have no timeout, so this ends the wait for a provider that hangs or refuses
   * everything. A worker tests a silent model with a small request, so one long answer never ends
   * here.
   */
  private void requireSignOfLife() throws AttemptStoppedException {
    if (meter.withoutSignOfLife().compareTo(longestSilence) > 0) {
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
    for (Order order : dispatcher.on(event, clock.elapsedMillis())) {
      switch (order) {
        case Order.Start begun -> start(begun);
        case Order.Make make -> workers.send(make.worker(), new ToWorker.Make(make.records()));
        case Order.Steer steer ->
            workers.send(
                steer.worker(), new ToWorker.Steer(steer.record(), steer.step(), steer.rule()));
        case Order.Retry retry ->
            workers.send(
                retry.worker(), new ToWorker.Retry(retry.record(), retry.scope(), retry.passed()));
        case Order.Drop(int worker, long record) -> workers.send(worker, new ToWorker.Drop(record));
        case Order.Save(int worker) -> workers.send(worker, new ToWorker.Save());
        case Order.Abort(Failure.Cause cause, String reason) -> {
          serving.step(); // If a server has died, report that as the cause instead.
          throw new AttemptStoppedException(Failure.of(cause, reason).withLog(WorkerProcess.LOG));
        }
        case Order.Finish last -> {
          finish = last;
          workers.send(
              last.worker(), requireNonNull(assignment).finish(last, saved, startedWorkers));
          meter.write(); // Write now, so that shutdown time does not count in the rate.
        }
      }
    }
  }

  private void start(Order.Start order) throws AttemptStoppedException, RunnerException {
    workers.start(order.worker());
    startedWorkers++;
    if (assignment != null) {
      JobLog.print("starting worker " + order.worker());
      assign(order, assignment);
    }
  }

  private void assign(Order.Start order, Assignment given) {
    workers.send(order.worker(), given.shard());
    workers.send(order.worker(), given.start(order));
    restore(IntStream.of(order.worker()));
  }

  private void restore(IntStream receivers) {
    requireNonNull(assignment)
        .restore(saved, startedWorkers)
        .ifPresent(order -> receivers.forEach(worker -> workers.send(worker, order)));
  }

  /** The workers save their finished rows as they stop, and those rows count as progress. */
  @Override
  public void close() {
    workers.stop();
    workers.messages(Duration.ZERO).forEach(this::measure);
    meter.write();
  }
}
