package dev.plumbline.dispatch;

import dev.plumbline.config.EngineSettings;
import dev.plumbline.journal.Account;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a shard's worker does. The same events at the same times give the same orders.
 *
 * <p>Each record is in exactly one state: in the backlog, open at the worker, made, or exhausted
 * (out of tries). An exhausted record becomes a reject only at the end, because it may still get
 * more tries.
 */
public final class Dispatcher {
  private static final long OUTAGE_TIMEOUT_MILLIS = 120_000;
  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final int MAX_DOUBLINGS = 5;

  /**
   * A shard that can no longer be completed continues, so that its rows can be saved, unless most
   * records fail.
   */
  private static final int EARLY_STOP_FAILURE_MARGIN = 100;

  private final Workload workload;
  private final TryLimits limits;
  private final Set<Long> open = new HashSet<>();
  private final Map<Long, Tries> tries = new HashMap<>();
  private final NavigableMap<Long, Tries> exhausted = new TreeMap<>();
  private final Queue<Paused> paused = new PriorityQueue<>(Comparator.comparingLong(Paused::until));
  private final Map<String, Account.Remade> remade = new TreeMap<>();
  private Backlog backlog = new Backlog();
  private Phase phase = Phase.STARTING;
  private boolean takesBatches;
  private boolean hasSavedSinceStart;
  private boolean hasStoppedEarly;
  private long made;
  private @Nullable String outage;

  private enum Phase {
    STARTING,
    WORKING,
    OVER
  }

  private record Paused(long until, Order.Retry retry) {}

  public Dispatcher(Workload workload) {
    this.workload = workload;
    this.limits = new TryLimits(workload);
  }

  /** {@code now} is in milliseconds since any fixed point in time. */
  public List<Order> on(Event event, long now) {
    List<Order> orders = new ArrayList<>();
    switch (event) {
      case Event.Ready ready -> start(ready);
      case Event.Made(List<Long> records) -> records.forEach(this::made);
      case Event.Saved _ -> hasSavedSinceStart = true;
      case Event.Failed(RecordFailure failure) -> failed(failure, now).ifPresent(orders::add);
      case Event.WorkerLost(String reason) -> orders.add(lost(reason));
      case Event.Tick _ -> {}
    }
    if (phase == Phase.WORKING) {
      while (!paused.isEmpty() && paused.element().until <= now) {
        orders.add(paused.remove().retry);
      }
      assignRecords(orders);
      if (open.isEmpty()) {
        orders.add(finish());
      }
    }
    return orders;
  }

  /** The failed tries that were retried, grouped by column and cause. */
  public List<Account.Remade> remade() {
    return List.copyOf(remade.values());
  }

  /** The number of records that have used up their tries so far. */
  public long exhausted() {
    return exhausted.size();
  }

  /** The error from a model that keeps failing, if no record causes the failures. */
  public @Nullable String outage() {
    return outage;
  }

  private void start(Event.Ready ready) {
    backlog = new Backlog();
    ready.missing().forEach(backlog::add);
    exhausted.keySet().forEach(backlog::remove);
    open.clear();
    paused.clear();
    takesBatches = ready.takesBatches();
    phase = Phase.WORKING;
  }

  /** A worker is restarted only if it has saved rows, so a shard cannot restart forever. */
  private Order lost(String reason) {
    boolean restarts = hasSavedSinceStart && phase == Phase.WORKING;
    hasSavedSinceStart = false;
    phase = restarts ? Phase.STARTING : Phase.OVER;
    return restarts ? new Order.Restart() : new Order.Abort(reason);
  }

  private void made(long record) {
    requireOpen(record);
    open.remove(record);
    made++;
    outage = null;
    Tries before = tries.remove(record);
    if (before != null && before.count() > 0 && limits.recovered(before.last(), before.count())) {
      for (Tries each : List.copyOf(exhausted.values())) {
        if (!hasStoppedEarly && each.count() < limits.of(each.last())) {
          long again = each.last().record();
          tries.put(again, exhausted.remove(again));
          backlog.add(again);
          countRemake(each.last());
        }
      }
    }
  }

  private Optional<Order> failed(RecordFailure failure, long now) {
    long record = failure.record();
    requireOpen(record);
    if (failure.cause() == RecordFailure.Cause.BUSY) {
      return Optional.of(
          new Order.Retry(record, Order.Scope.COLUMN)); // The worker's client slows down by itself.
    }
    Tries all = Tries.after(tries.get(record), failure, now);
    if (all.outages() > 1) {
      outage = Words.fill("in the column `{}`: {}", failure.column(), failure.message());
      if (now - all.since() >= OUTAGE_TIMEOUT_MILLIS) {
        phase = Phase.OVER;
        return Optional.of(new Order.Abort("a server has stopped answering, " + outage));
      }
    } else if (!failure.isOutage() && all.count() >= limits.of(failure)) {
      return Optional.of(giveUp(all));
    } else {
      countRemake(failure);
    }
    tries.put(record, all);
    long pause =
        failure.isOutage() ? FIRST_PAUSE_MILLIS << Math.min(all.outages() - 1, MAX_DOUBLINGS) : 0;
    paused.add(new Paused(now + pause, new Order.Retry(record, all.scope())));
    return Optional.empty();
  }

  private Order giveUp(Tries all) {
    long record = all.last().record();
    open.remove(record);
    tries.remove(record);
    exhausted.put(record, all);
    hasStoppedEarly |= shouldStopEarly();
    return new Order.Drop(record);
  }

  private boolean shouldStopEarly() {
    EngineSettings settings = workload.settings();
    long failed = exhausted.size();
    long settled = failed + made;
    return settings.disableEarlyShutdown()
        ? failed > workload.allowedRejects() + EARLY_STOP_FAILURE_MARGIN && failed > made
        : failed > workload.allowedRejects()
            && settled >= settings.shutdownErrorWindow()
            && failed >= settings.shutdownErrorRate() * settled;
  }

  private void countRemake(RecordFailure failure) {
    Account.Remade one =
        new Account.Remade(failure.column(), Words.of(failure.cause()), 1, failure.message());
    remade.merge(one.key(), one, Account.Remade::plus);
  }

  private void assignRecords(List<Order> orders) {
    long size = workload.settings().bufferSize();
    // Records are sent several at a time, because each order has overhead.
    long maxOpen =
        takesBatches
            ? size * (workload.settings().maxConcurrentRowGroups() - 1)
            : workload.window() - Math.max(1, workload.window() / 8);
    while (!hasStoppedEarly && !backlog.isEmpty() && open.size() <= maxOpen) {
      List<Long> records =
          takesBatches
              ? backlog.take(size, (backlog.first() / size + 1) * size)
              : backlog.take(workload.window() - open.size(), Long.MAX_VALUE);
      open.addAll(records);
      orders.add(new Order.Make(records));
    }
  }

  private Order finish() {
    phase = Phase.OVER;
    boolean isUnfinished = !backlog.isEmpty();
    exhausted.keySet().forEach(backlog::add);
    return exhausted.size() <= workload.allowedRejects()
        ? new Order.Finish(
            backlog.ranges(), exhausted.values().stream().map(Tries::reject).toList(), null)
        : new Order.Finish(
            backlog.ranges(),
            List.of(),
            Shortfall.of(exhausted.values(), workload.allowedRejects(), isUnfinished));
  }

  private void requireOpen(long record) {
    if (!open.contains(record)) {
      throw new IllegalStateException(
          "the worker reports record " + record + ", which it does not have");
    }
  }
}
