package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.dispatch.Workload;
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
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A worker and its models, as the dispatcher meets them. Each try at a record takes a random time.
 */
final class SimulatedWorker {
  final NavigableSet<Long> saved = new TreeSet<>();
  final Map<Long, Integer> tries = new HashMap<>();
  final List<Order> orders = new ArrayList<>();
  final Dispatcher dispatcher;
  boolean takesBatches;
  double deaths;
  int mostOpen;

  private final Workload workload;
  private final Random chance;
  private final Model model;
  private final Set<Long> unsaved = new HashSet<>();
  private final Set<Long> open = new HashSet<>();
  private final Queue<Try> running = new PriorityQueue<>(Comparator.comparingLong(Try::end));
  private long now;

  /** Gives null for a try that succeeds. */
  interface Model {
    RecordFailure answer(long record, long now);
  }

  private record Try(long record, long end) {}

  SimulatedWorker(Workload workload, Random chance, Model model) {
    this.workload = workload;
    this.chance = chance;
    this.model = model;
    this.dispatcher = new Dispatcher(workload);
  }

  static RecordFailure failure(
      long record, RecordFailure.Cause cause, String message, boolean isOutage) {
    return new RecordFailure(record, record, "answer", cause, message, isOutage, true);
  }

  /** Gives the last order: to finish or to abort. */
  Order run() {
    Deque<Event> events = new ArrayDeque<>(List.of(ready()));
    while (true) {
      for (Order order : dispatcher.on(events.isEmpty() ? next() : events.remove(), now)) {
        orders.add(order);
        switch (order) {
          case Order.Make(List<Long> records) -> records.forEach(this::begin);
          case Order.Retry retry -> start(retry.record());
          case Order.Drop(long record) -> assertThat(open.remove(record)).isTrue();
          case Order.Restart _ -> events.add(ready());
          case Order.Abort _ -> {
            return order;
          }
          case Order.Finish finish -> {
            assertThat(open).isEmpty();
            save();
            assertThat(finish.missing())
                .as("the dispatcher knows what is missing")
                .isEqualTo(ready().missing());
            return order;
          }
        }
      }
    }
  }

  private void begin(long record) {
    assertThat(saved.contains(record) || unsaved.contains(record) || !open.add(record))
        .as("record %d is handed out twice", record)
        .isFalse();
    mostOpen = Math.max(mostOpen, open.size());
    start(record);
  }

  private void start(long record) {
    assertThat(open.contains(record)).isTrue();
    tries.merge(record, 1, Integer::sum);
    running.add(new Try(record, now + 1 + chance.nextInt(2000)));
  }

  private Event next() {
    if (chance.nextDouble() < deaths) {
      unsaved.clear();
      open.clear();
      running.clear();
      return new Event.WorkerLost("the worker was killed");
    }
    if (!unsaved.isEmpty() && chance.nextInt(5) == 0) {
      save();
      return new Event.Saved(saved.size());
    }
    if (running.isEmpty() || running.element().end > now + 100) {
      now += 100;
      assertThat(now).as("it ends").isLessThan(1_000_000_000);
      return new Event.Tick();
    }
    Try done = running.remove();
    now = Math.max(now, done.end);
    RecordFailure failure = model.answer(done.record, now);
    if (failure != null) {
      return new Event.Failed(failure);
    }
    open.remove(done.record);
    unsaved.add(done.record);
    return new Event.Made(List.of(done.record));
  }

  private void save() {
    saved.addAll(unsaved);
    unsaved.clear();
  }

  private Event.Ready ready() {
    List<RecordRange> missing = new ArrayList<>();
    long start = workload.records().startIndex();
    for (long end :
        Stream.concat(saved.stream(), Stream.of(workload.records().endIndexExclusive())).toList()) {
      if (start < end) {
        missing.add(new RecordRange(start, end));
      }
      start = end + 1;
    }
    return new Event.Ready(missing, takesBatches);
  }
}
