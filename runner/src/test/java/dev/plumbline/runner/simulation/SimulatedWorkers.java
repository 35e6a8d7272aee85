package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.keep.Texts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Workers and their models, as the dispatcher meets them. Each try at a record takes a random time.
 */
final class SimulatedWorkers {
  static final int WINDOW = 16;

  final NavigableSet<Long> saved = new TreeSet<>();
  final Map<Long, Integer> tries = new HashMap<>();
  final List<Order> orders = new ArrayList<>();
  final Dispatcher dispatcher;
  boolean takesBatches;
  int count = 1;
  double deaths;
  int mostOpen;

  private final Workload workload;
  private final Random chance;
  private final Model model;
  private final Map<Integer, Set<Long>> unsaved = new TreeMap<>();
  private final Map<Long, Integer> open = new HashMap<>();
  private final Queue<Try> running = new PriorityQueue<>(Comparator.comparingLong(Try::end));
  private final Set<Integer> loading = new TreeSet<>();
  private long now;

  /** Gives null for a try that succeeds. */
  interface Model {
    RecordFailure answer(long record, long now);
  }

  private record Try(int worker, long record, long end) {}

  SimulatedWorkers(Workload workload, Random chance, Model model) {
    this.workload = workload;
    this.chance = chance;
    this.model = model;
    this.dispatcher = new Dispatcher(workload);
  }

  static Event survey(List<RecordRange> missing, boolean takesBatches) {
    return new Event.Surveyed(
        missing, Filtered.NONE, Texts.inMemory(), List.of(), takesBatches, !takesBatches);
  }

  static RecordFailure failure(
      long record, RecordFailure.Cause cause, String message, boolean isOutage) {
    return new RecordFailure(
        record,
        record,
        "answer",
        cause,
        message,
        isOutage ? RecordFailure.Blame.OUTAGE : RecordFailure.Blame.RECORD,
        true);
  }

  /** Gives the last order: to finish or to abort. */
  Order run() {
    Deque<Event> events = new ArrayDeque<>(List.of(new Event.Capacity(0, count)));
    while (true) {
      for (Order order : dispatcher.on(events.isEmpty() ? next() : events.remove(), now)) {
        orders.add(order);
        switch (order) {
          case Order.Start start -> {
            loading.add(start.worker());
            if (start.equals(Order.Start.FIRST)) {
              events.add(survey(missing(), takesBatches));
            }
          }
          case Order.Make(int worker, List<Long> records) ->
              records.forEach(record -> begin(worker, record));
          case Order.Retry retry -> start(retry.worker(), retry.record());
          case Order.Drop(int worker, long record) ->
              assertThat(open.remove(record)).isEqualTo(worker);
          case Order.Steer _ -> throw new AssertionError("there are no rules");
          case Order.Save _ -> {} // Each saves soon in any case.
          case Order.Abort _ -> {
            return order;
          }
          case Order.Finish finish -> {
            assertThat(open).isEmpty();
            assertThat(unsaved).containsKey(finish.worker());
            assertThat(finish.missing())
                .as("the dispatcher knows what is missing")
                .isEqualTo(missing());
            return order;
          }
        }
      }
    }
  }

  private void begin(int worker, long record) {
    assertThat(
            saved.contains(record)
                || unsaved.values().stream().anyMatch(rows -> rows.contains(record))
                || open.put(record, worker) != null)
        .as("record %d is handed out twice", record)
        .isFalse();
    mostOpen = Math.max(mostOpen, open.size());
    start(worker, record);
  }

  private void start(int worker, long record) {
    assertThat(open.get(record)).isEqualTo(worker);
    tries.merge(record, 1, Integer::sum);
    running.add(new Try(worker, record, now + 1 + chance.nextInt(2000)));
  }

  private Event next() {
    if (!loading.isEmpty() && chance.nextInt(10) == 0) {
      int worker = loading.iterator().next();
      loading.remove(worker);
      unsaved.put(worker, new HashSet<>());
      return new Event.Ready(worker);
    }
    for (int worker : unsaved.keySet()) {
      if (chance.nextDouble() < deaths) {
        unsaved.remove(worker);
        open.values().removeIf(owner -> owner == worker);
        running.removeIf(each -> each.worker == worker);
        return new Event.WorkerLost(worker, "the worker was killed");
      }
      if (!unsaved.get(worker).isEmpty() && chance.nextInt(5) == 0) {
        Set<Long> rows = unsaved.put(worker, new HashSet<>());
        saved.addAll(rows);
        return new Event.Saved(
            worker,
            Ranges.union(rows.stream().map(record -> new RecordRange(record, record + 1))),
            null);
      }
    }
    if (running.isEmpty() || running.element().end > now + 100) {
      now += 100;
      assertThat(now).as("it ends").isLessThan(1_000_000_000);
      return new Event.Capacity(WINDOW, count);
    }
    Try done = running.remove();
    now = Math.max(now, done.end);
    RecordFailure failure = model.answer(done.record, now);
    if (failure != null) {
      return new Event.Failed(done.worker, failure);
    }
    open.remove(done.record);
    unsaved.get(done.worker).add(done.record);
    return new Event.Made(done.worker, List.of(done.record));
  }

  private List<RecordRange> missing() {
    List<RecordRange> missing = new ArrayList<>();
    long start = workload.records().startIndex();
    for (long end :
        Stream.concat(saved.stream(), Stream.of(workload.records().endIndexExclusive())).toList()) {
      if (start < end) {
        missing.add(new RecordRange(start, end));
      }
      start = end + 1;
    }
    return missing;
  }
}
