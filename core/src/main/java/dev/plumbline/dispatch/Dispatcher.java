package dev.plumbline.dispatch;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RecordSet;
import dev.plumbline.contracts.Reject;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Exhausted;
import dev.plumbline.journal.Failure;
import dev.plumbline.keep.Yield;
import dev.plumbline.pace.Governor;
import dev.plumbline.plan.RejectAllowance;
import dev.plumbline.text.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a shard's workers do. The same events at the same times give the same orders.
 *
 * <p>Each record is in exactly one state: in the backlog, open at one worker, made, filtered, or
 * exhausted (out of tries). An exhausted record becomes a reject only at the end, because it may
 * still get more tries.
 */
public final class Dispatcher {
  private static final long OUTAGE_TIMEOUT_MILLIS = 120_000;
  private static final long SETUP_TIMEOUT_MILLIS = 40_000;
  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final int MAX_DOUBLINGS = 5;

  /** Each order has overhead, so a worker gets records only when it has room for several. */
  private static final int RECORDS_PER_ORDER = 32;

  private final Workload workload;
  private final TryLimits limits;
  private final EarlyStop earlyStop;
  private final Waits waits = new Waits();
  private final Turns turns = new Turns();
  private final Crew crew = new Crew();
  private final Map<Long, Tries> tries = new HashMap<>();
  private final NavigableMap<Long, Tries> exhausted = new TreeMap<>();
  private final Queue<Paused> paused = new PriorityQueue<>(Comparator.comparingLong(Paused::until));
  private final Map<String, Account.Remade> remade = new TreeMap<>();
  private final RecordSet backlog = new RecordSet();

  /** Null without {@code keep}, and until the survey. */
  private @Nullable Keeper keeper;

  private Event.Capacity capacity = new Event.Capacity(0, 1);
  private boolean takesBatches;
  private boolean isDivisible;
  private boolean isOver;
  private int finisher;

  private @Nullable Long passedRecord;
  private long exhaustedByCuts;
  private long made;
  private long filtered;
  private @Nullable String outage;

  private record Paused(long until, Order.Retry retry) {}

  public Dispatcher(Workload workload) {
    this.workload = workload;
    this.limits = new TryLimits(workload);
    this.earlyStop = new EarlyStop(workload);
  }

  /** {@code now} is in milliseconds since any fixed point in time. */
  public List<Order> on(Event event, long now) {
    List<Order> orders = new ArrayList<>();
    switch (event) {
      case Event.Capacity latest -> capacity = latest;
      case Event.Surveyed survey -> start(survey);
      case Event.Ready(int worker) -> crew.get(worker).isReady = true;
      case Event.Made(int worker, List<Long> records) ->
          records.forEach(record -> made(crew.get(worker), record, orders));
      case Event.Saved saved -> saved(saved);
      case Event.Judged(int worker, Verdict verdict) -> {
        requireOpen(crew.get(worker), verdict.record());
        steer(requireNonNull(keeper).steering().on(worker, verdict).stream().toList(), orders);
      }
      case Event.ColumnsSaved saved -> {
        crew.saved(saved.worker(), List.of());
        turns.saved(saved);
      }
      case Event.Failed(int worker, RecordFailure failure) -> {
        failed(crew.get(worker), failure, now).ifPresent(orders::add);
        if (!crew.get(worker).open.contains(failure.record())) {
          close(failure.record(), orders);
        }
      }
      case Event.WorkerLost(int worker, String reason) ->
          lost(crew.get(worker), reason, orders).ifPresent(orders::add);
    }
    if (isOver) {
      return orders;
    }
    if (keeper != null) {
      for (long record : keeper.ledger().takeReopened()) {
        keeper.steering().neverStop(record);
        putBack(record);
      }
      keeper.hopeless().ifPresent(why -> earlyStop.stop(Failure.of(Failure.Cause.YIELD, why)));
    }
    orders.addAll(crew.fill(isDivisible ? capacity.workers() : 1));
    List<Crew.Member> ready = crew.ready();
    if (capacity.window() > 0 && !ready.isEmpty()) {
      while (!paused.isEmpty() && paused.element().until <= now) {
        orders.add(paused.remove().retry);
      }
      if (crew.open() == 0 && next(1).isEmpty()) {
        waits.takeCrowdedOut().stream()
            .filter(record -> exhausted.remove(record) != null)
            .forEach(this::putBack);
      }
      sample(ready.getFirst()).ifPresent(orders::add);
      ready.forEach(
          worker -> assign(worker, Math.max(1, capacity.window() / ready.size()), orders));
      if (crew.open() == 0) {
        orders.addAll(conclude(ready));
      }
    }
    return orders;
  }

  public boolean hasReadyWorker() {
    return !crew.ready().isEmpty();
  }

  public Governor.Records records() {
    long unstarted = keeper == null ? backlog.size() : keeper.unstarted(backlog, crew.open());
    return new Governor.Records(made + filtered, crew.open(), unstarted, isDivisible, takesBatches);
  }

  /** The shard's saved records that each rule has removed. */
  public Map<String, Long> filteredByRule() {
    return keeper == null ? Map.of() : keeper.ledger().filteredCounts();
  }

  /** How many of the saved rows are duplicates. */
  public long duplicateRows() {
    Yield distinct = keeper == null ? Yield.NONE : keeper.ledger().distinct();
    return distinct.judged() - distinct.passed();
  }

  /** The failed tries that were retried, grouped by column and cause. */
  public List<Account.Remade> remade() {
    return List.copyOf(remade.values());
  }

  /** The number of records that have used up their tries so far. */
  public long exhausted() {
    return exhausted.size();
  }

  /** How many of those had a cut answer. */
  public long exhaustedByCuts() {
    return exhaustedByCuts;
  }

  /** Those records. Only the first are listed until the shard is over. */
  public List<Reject> listExhausted() {
    return exhausted.values().stream()
        .limit(isOver ? RejectAllowance.MOST : Exhausted.MOST_RECORDS)
        .map(Tries::reject)
        .toList();
  }

  /** The error from a model that keeps failing, if no record causes the failures. */
  public @Nullable String outage() {
    return outage;
  }

  private void start(Event.Surveyed survey) {
    survey.missing().forEach(backlog::add);
    takesBatches = survey.takesBatches();
    isDivisible = survey.isDivisible();
    List<RecordRange> rows =
        Ranges.minus(
            List.of(workload.records()),
            Ranges.unionOf(Stream.of(survey.missing(), survey.filtered().records())));
    passedRecord = rows.isEmpty() ? null : rows.getFirst().startIndex();
    keeper = workload.keeping().keep().keepsAll() ? null : new Keeper(workload, survey, rows);
    workload.accepted().forEach(reject -> backlog.remove(reject.record()));
  }

  private void putBack(long record) {
    backlog.add(record);
    if (keeper != null) {
      keeper.returned(record);
    }
  }

  private void saved(Event.Saved saved) {
    crew.saved(saved.worker(), saved.records());
    if (keeper != null) {
      Ledger ledger = keeper.ledger();
      Ranges.records(saved.records()).forEach(record -> ledger.saved(record, saved.rule()));
    }
  }

  /** A record that is filtered is over, and so those that waited for it are steered too. */
  private void steer(List<Order.Steer> steps, List<Order> orders) {
    Queue<Order.Steer> left = new ArrayDeque<>(steps);
    for (Order.Steer step; (step = left.poll()) != null; ) {
      orders.add(step);
      if (step.step() == Order.Step.FILTER) {
        filtered++;
        end(crew.get(step.worker()), step.record());
        left.addAll(requireNonNull(keeper).steering().close(step.record()));
      }
    }
  }

  private void close(long record, List<Order> orders) {
    if (keeper != null) {
      steer(keeper.steering().close(record), orders);
    }
  }

  private Optional<Order> lost(Crew.Member worker, String reason, List<Order> orders) {
    Stream.concat(worker.open.stream(), worker.unsaved.stream()).forEach(this::putBack);
    if (keeper != null) {
      keeper.steering().abandon(worker.open);
      worker.open.forEach(record -> close(record, orders));
    }
    made = Math.max(0, made - worker.unsaved.size());
    earlyStop.dropSample();
    paused.removeIf(each -> each.retry.worker() == worker.id);
    boolean isReplaced = crew.remove(worker);
    if (isOver ? worker.id != finisher : isReplaced || !crew.isEmpty()) {
      return Optional.empty();
    }
    isOver = true;
    return Optional.of(new Order.Abort(Failure.Cause.WORKER, reason));
  }

  private void made(Crew.Member worker, long record, List<Order> orders) {
    requireOpen(worker, record);
    passedRecord = record;
    made++;
    end(worker, record);
    if (keeper != null) {
      keeper.ledger().made(record);
    }
    close(record, orders);
  }

  /** The record is a row or filtered. */
  private void end(Crew.Member worker, long record) {
    worker.open.remove(record);
    worker.unsaved.add(record);
    outage = null;
    earlyStop.dropSample();
    waits.forget(record);
    Tries before = tries.remove(record);
    if (before != null && before.count() > 0 && limits.recovered(before.last(), before.count())) {
      for (Tries each : List.copyOf(exhausted.values())) {
        if (!hasStoppedEarly() && !limits.areUsedUp(each)) {
          long again = each.last().record();
          tries.put(again, exhausted.remove(again));
          putBack(again);
          countRemake(each.last());
        }
      }
    }
  }

  private Optional<Order> failed(Crew.Member worker, RecordFailure failure, long now) {
    long record = failure.record();
    requireOpen(worker, record);
    if (failure.cause() == RecordFailure.Cause.CUT) {
      earlyStop.cut(failure);
    }
    if (hasStoppedEarly()) {
      worker.open.remove(record);
      putBack(record);
      return Optional.of(new Order.Drop(worker.id, record));
    }
    if (failure.cause() == RecordFailure.Cause.BUSY) {
      return busy(worker, failure, now);
    }
    Tries all = Tries.after(tries.get(record), failure, now);
    if (failure.isOutage()) {
      outage = Words.fill("in the column `{}`: {}", failure.column(), failure.message());
      boolean isSetup = failure.blame() == RecordFailure.Blame.SETUP && passedRecord == null;
      if (now - all.since() >= (isSetup ? SETUP_TIMEOUT_MILLIS : OUTAGE_TIMEOUT_MILLIS)) {
        isOver = true;
        return Optional.of(
            isSetup
                ? new Order.Abort(Failure.Cause.SERVICE, "every request has failed, " + outage)
                : new Order.Abort(
                    Failure.Cause.WORKER, "a server has stopped answering, " + outage));
      }
    } else if (passedRecord == null && turns.neverPasses(failure, now)) {
      isOver = true;
      return Optional.of(
          new Order.Abort(
              Failure.Cause.ROWS,
              Words.fill(
                  "no record has passed the column `{}`, so the rest were not tried: {}",
                  failure.column(),
                  failure.message())));
    } else if (limits.areUsedUp(all)) {
      return Optional.of(giveUp(worker, all));
    } else {
      countRemake(failure);
    }
    tries.put(record, all);
    long pause =
        failure.isOutage() ? FIRST_PAUSE_MILLIS << Math.min(all.outages() - 1, MAX_DOUBLINGS) : 0;
    paused.add(
        new Paused(now + pause, new Order.Retry(worker.id, record, all.scope(), passedRecord)));
    return Optional.empty();
  }

  /** The worker itself waits for as long as the server has asked, and the pace slows down. */
  private Optional<Order> busy(Crew.Member worker, RecordFailure failure, long now) {
    long record = failure.record();
    Order.Retry retry = new Order.Retry(worker.id, record, Order.Scope.COLUMN, passedRecord);
    if (failure.isOutage()) {
      waits.forget(record);
      return Optional.of(retry);
    }
    OptionalLong pause = waits.refused(record, made);
    if (pause.isEmpty()) {
      return Optional.of(
          giveUp(
              worker,
              new Tries(failure.withCause(RecordFailure.Cause.REFUSED), Waits.MOST, 0, 0, now)));
    }
    paused.add(new Paused(now + pause.getAsLong(), retry));
    return Optional.empty();
  }

  private Order giveUp(Crew.Member worker, Tries all) {
    long record = all.last().record();
    worker.open.remove(record);
    tries.remove(record);
    exhausted.put(record, all);
    if (keeper != null) {
      keeper.ledger().failed(record);
    }
    if (all.isCut()) {
      exhaustedByCuts++;
      earlyStop.dropSample();
    }
    earlyStop.gaveUp(record, exhausted.size(), allowedRejects(), Math.max(made, turns.passed()));
    return new Order.Drop(worker.id, record);
  }

  private long allowedRejects() {
    return workload.allowance().with(exhaustedByCuts);
  }

  private boolean hasStoppedEarly() {
    return earlyStop.reason().isPresent();
  }

  private Optional<Order> sample(Crew.Member worker) {
    long size =
        passedRecord != null
                || filtered > 0
                || turns.passed() > 0
                || takesBatches
                || hasStoppedEarly()
            ? 0
            : earlyStop.sampleSize(exhausted.size() - exhaustedByCuts);
    if (size == 0 || backlog.size() <= size) {
      return Optional.empty();
    }
    List<Long> records = backlog.takeSpread(size);
    earlyStop.sample(records);
    worker.open.addAll(records);
    return Optional.of(new Order.Make(worker.id, records));
  }

  private void countRemake(RecordFailure failure) {
    Account.Remade one =
        new Account.Remade(failure.column(), Words.of(failure.cause()), 1, failure.message());
    remade.merge(one.key(), one, Account.Remade::plus);
  }

  private void assign(Crew.Member worker, int window, List<Order> orders) {
    long size = workload.settings().bufferSize();
    long maxOpen =
        takesBatches
            ? size * (workload.settings().maxConcurrentRowGroups() - 1)
            : window - Math.clamp(window / 8, 1, RECORDS_PER_ORDER);
    while (!hasStoppedEarly()
        && !earlyStop.awaitsSample()
        && !backlog.isEmpty()
        && worker.open.size() <= maxOpen) {
      // Another worker may still have more than its part of the window.
      long room = Math.min(window - worker.open.size(), capacity.window() - crew.open());
      if (!takesBatches && room <= 0) {
        return;
      }
      List<Long> records =
          takesBatches ? takeBatch(worker, size) : take(worker, room, Long.MAX_VALUE);
      if (records.isEmpty()) {
        return;
      }
      orders.add(new Order.Make(worker.id, records));
    }
  }

  /**
   * A batch is smaller than it could be only if a target needs no more, and nothing else is open.
   */
  private List<Long> takeBatch(Crew.Member worker, long size) {
    RecordRange first = next(size).orElse(null);
    if (first == null) {
      return List.of();
    }
    long end = (first.startIndex() / size + 1) * size;
    boolean isCutShort =
        first.endIndexExclusive() < end && backlog.contains(first.endIndexExclusive());
    return isCutShort && crew.open() > 0 ? List.of() : take(worker, size, end);
  }

  /**
   * Gives the worker the next records: at most {@code limit}, ascending, and all below {@code end}.
   */
  private List<Long> take(Crew.Member worker, long limit, long end) {
    List<Long> taken = new ArrayList<>();
    while (taken.size() < limit) {
      RecordRange run = next(limit - taken.size()).orElse(null);
      if (run == null
          || run.startIndex() >= end
          || (!taken.isEmpty() && run.startIndex() < taken.getLast())) {
        break;
      }
      for (long record = run.startIndex();
          record < Math.min(end, run.endIndexExclusive());
          record++) {
        backlog.remove(record);
        worker.open.add(record);
        taken.add(record);
      }
    }
    return taken;
  }

  /** The next records of the backlog that should be begun. They follow each other. */
  private Optional<RecordRange> next(long most) {
    return keeper != null
        ? keeper.next(backlog, crew.open(), most)
        : backlog
            .firstIn(workload.records())
            .map(run ->
                new RecordRange(run.startIndex(), run.startIndex() + Math.min(most, run.length())));
  }

  /** The shard is finished only once every row is on disk, because a worker may still die. */
  private List<Order> conclude(List<Crew.Member> ready) {
    if (ready.stream().allMatch(worker -> worker.unsaved.isEmpty())) {
      return List.of(finish(ready.getFirst().id));
    }
    List<Order> orders = new ArrayList<>();
    for (Crew.Member worker : ready) {
      if (!worker.unsaved.isEmpty() && !worker.isToldToSave) {
        worker.isToldToSave = true;
        orders.add(new Order.Save(worker.id));
      }
    }
    return orders;
  }

  private Order finish(int worker) {
    isOver = true;
    finisher = worker;
    boolean isEnough = keeper != null && keeper.hasReachedTarget();
    Order.Outcome outcome = keeper == null ? Order.Outcome.NONE : keeper.ledger().outcome(isEnough);
    exhausted.keySet().removeIf(record -> Ranges.contains(outcome.notNeeded(), record));
    List<RecordRange> untried = Ranges.minus(backlog.ranges(), outcome.notNeeded());
    List<Reject> rejects =
        Stream.concat(workload.accepted().stream(), exhausted.values().stream().map(Tries::reject))
            .filter(reject -> !Ranges.contains(outcome.notNeeded(), reject.record()))
            .sorted(Comparator.comparingLong(Reject::record))
            .toList();
    List<RecordRange> missing = Ranges.unionOf(Stream.of(untried, Ranges.of(rejects)));
    exhaustedByCuts = exhausted.values().stream().filter(Tries::isCut).count();
    RejectAllowance allowance =
        workload
            .allowance()
            .without(Ranges.count(outcome.notNeeded()), workload.records().length());
    if (untried.isEmpty() && exhausted.size() <= allowance.with(exhaustedByCuts)) {
      return new Order.Finish(worker, missing, rejects, outcome, null);
    }
    Optional<Failure> stop =
        untried.isEmpty()
            ? Optional.empty()
            : earlyStop
                .reason()
                .or(() ->
                    Optional.of(
                        Failure.of(
                            Failure.Cause.YIELD,
                            "the reused records have given too few rows, and this run starts no model")));
    Failure shortfall =
        stop.filter(why -> why.cause() == Failure.Cause.YIELD)
            .orElseGet(() ->
                Failure.of(
                    Failure.Cause.ROWS,
                    Shortfall.of(
                        exhausted.values(),
                        allowance.any(),
                        stop.map(Failure::message),
                        passedRecord != null)));
    return new Order.Finish(worker, missing, List.of(), outcome, shortfall);
  }

  private static void requireOpen(Crew.Member worker, long record) {
    if (!worker.open.contains(record)) {
      throw new IllegalStateException(
          "the worker reports record " + record + ", which it does not have");
    }
  }
}
