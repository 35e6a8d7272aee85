package dev.plumbline.runner.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Dispatcher;
import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RuleNeeds;
import dev.plumbline.dispatch.Verdict;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.keep.Texts;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One shard under the rules of {@code keep}: the real dispatcher, with workers that follow its
 * orders as the real ones do. What they have saved outlasts an attempt.
 */
final class SimulatedShard {
  final NavigableSet<Long> rows = new TreeSet<>();
  final NavigableMap<Long, String> filtered = new TreeMap<>();

  /** How often each column was made. */
  final Map<String, Long> requests = new TreeMap<>();

  final Set<Long> begun = new HashSet<>();
  int window = 16;
  int workers = 1;
  double deaths;
  long now;

  private final Model model;
  private final Random chance;
  private final Map<Long, Open> open = new HashMap<>();
  private final Map<Integer, Map<Long, Optional<String>>> unsaved = new TreeMap<>();
  private final Queue<Due> due =
      new PriorityQueue<>(Comparator.comparingLong(Due::time).thenComparingLong(Due::number));
  private long numbered;
  private Keep keep;

  /** The builder and its answers. Each column asks a model. */
  interface Model {
    /** In the order in which they must be made. */
    List<String> columns();

    List<RuleNeeds> rules();

    boolean passes(long record, String rule, int attempt);

    default String text(long record) {
      return "record " + record;
    }

    /** An answer takes as many milliseconds. */
    default long tokens(long record, String column) {
      return 100L + new SplittableRandom(record * 31 + column.hashCode()).nextInt(400);
    }
  }

  private static final class Open {
    final Set<String> made = new HashSet<>();
    final Map<String, Long> tokens = new HashMap<>();
    int worker;
    int attempt;
  }

  /** {@code event} gives null if there is nothing to tell the dispatcher. */
  private record Due(long time, long number, int worker, Supplier<Event> event) {}

  SimulatedShard(Model model, Random chance) {
    this.model = model;
    this.chance = chance;
  }

  /** One attempt. Gives the last order: to finish or to abort. */
  Order run(Workload workload) {
    keep = workload.keeping().keep();
    Dispatcher dispatcher = new Dispatcher(workload);
    List.of(open, unsaved).forEach(Map::clear);
    due.clear();
    tick();
    while (true) {
      Due next = due.remove();
      now = next.time;
      assertThat(now).as("it ends").isLessThan(1_000_000_000);
      Event event = next.worker == 0 || unsaved.containsKey(next.worker) ? next.event.get() : null;
      for (Order order : event == null ? List.<Order>of() : dispatcher.on(event, now)) {
        if (order instanceof Order.Finish || order instanceof Order.Abort) {
          return order;
        }
        obey(order, workload.records());
      }
    }
  }

  private void tick() {
    later(
        0,
        100,
        () -> {
          tick();
          for (int worker : unsaved.keySet()) {
            if (chance.nextDouble() < deaths && unsaved.size() > 1) {
              unsaved.remove(worker);
              open.values().removeIf(each -> each.worker == worker);
              return new Event.WorkerLost(worker, "the worker was killed");
            } else if (chance.nextInt(20) == 0) {
              save(worker);
            }
          }
          return new Event.Capacity(window, workers);
        });
  }

  private void obey(Order order, RecordRange records) {
    switch (order) {
      case Order.Start(int worker) -> {
        unsaved.put(worker, new HashMap<>());
        later(0, 1, () -> worker == 1 ? survey(records) : null);
        later(worker, 2, () -> new Event.Ready(worker));
      }
      case Order.Make(int worker, List<Long> given) ->
          given.forEach(record -> begin(worker, record));
      case Order.Steer steer -> steer(steer, open.get(steer.record()));
      case Order.Save(int worker) -> save(worker);
      default -> throw new AssertionError("no record has failed: " + order);
    }
  }

  private Event survey(RecordRange records) {
    Texts texts = Texts.inMemory();
    Stream.concat(rows.stream(), filtered.keySet().stream())
        .forEach(record -> texts.put(record, List.of(model.text(record))));
    return new Event.Surveyed(
        Ranges.minus(
            List.of(records), rangesOf(Stream.concat(rows.stream(), filtered.keySet().stream()))),
        Filtered.union(
            filtered.entrySet().stream()
                .map(each -> Filtered.of(each.getValue(), rangesOf(Stream.of(each.getKey()))))),
        texts,
        model.rules(),
        false,
        true);
  }

  private void begin(int worker, long record) {
    assertThat(rows.contains(record) || open.containsKey(record))
        .as("record %d is handed out twice", record)
        .isFalse();
    filtered.remove(record);
    begun.add(record);
    Open fresh = new Open();
    fresh.worker = worker;
    open.put(record, fresh);
    later(
        worker, 1, () -> model.rules().isEmpty() ? finish(record, fresh) : verdict(record, fresh));
  }

  private void steer(Order.Steer order, Open record) {
    assertThat(record.worker).isEqualTo(order.worker());
    switch (order.step()) {
      case JUDGE ->
          later(
              record.worker,
              make(order.record(), record, needs(order.rule()).columns()),
              () -> verdict(order.record(), record));
      case REMAKE -> {
        record.made.removeAll(needs(order.rule()).remade());
        record.attempt++;
        later(record.worker, 1, () -> verdict(order.record(), record));
      }
      case FILTER ->
          unsaved
              .get(open.remove(order.record()).worker)
              .put(order.record(), Optional.of(order.rule()));
      case GO_ON -> finish(order.record(), record);
    }
  }

  private Event finish(long number, Open record) {
    later(
        record.worker,
        make(number, record, model.columns()),
        () -> {
          unsaved.get(open.remove(number).worker).put(number, Optional.empty());
          return new Event.Made(record.worker, List.of(number));
        });
    return null;
  }

  /** Gives the time that it takes. */
  private long make(long number, Open record, List<String> columns) {
    long millis = 1;
    for (String column : columns) {
      if (record.made.add(column)) {
        requests.merge(column, 1L, Long::sum);
        record.tokens.put(column, model.tokens(number, column));
        millis += model.tokens(number, column);
      }
    }
    return millis;
  }

  private Event verdict(long number, Open record) {
    List<String> all = model.rules().stream().map(RuleNeeds::rule).toList();
    List<String> ready =
        all.stream().filter(rule -> record.made.containsAll(needs(rule).columns())).toList();
    Map<Boolean, List<String>> byPassing =
        ready.stream()
            .filter(rule -> !rule.equals(Verdict.UNIQUE))
            .collect(Collectors.partitioningBy(rule -> model.passes(number, rule, record.attempt)));
    Map<String, Long> tokens = Map.copyOf(record.tokens);
    record.tokens.clear();
    return new Event.Judged(
        record.worker,
        new Verdict(
            number,
            byPassing.get(true),
            byPassing.get(false).stream().findFirst().orElse(null),
            all.stream().filter(rule -> !ready.contains(rule)).toList(),
            ready.contains(Verdict.UNIQUE)
                ? Collections.nCopies(keep.unique().size(), model.text(number))
                : null,
            tokens));
  }

  /** Each segment reaches the disk and the dispatcher at once. */
  private void save(int worker) {
    for (Optional<String> rule :
        Set.copyOf(unsaved.get(worker).values()).stream()
            .sorted(Comparator.comparing(each -> each.orElse("")))
            .toList()) {
      later(
          worker,
          1,
          () -> {
            List<Long> records =
                unsaved.get(worker).entrySet().stream()
                    .filter(each -> each.getValue().equals(rule))
                    .map(Map.Entry::getKey)
                    .toList();
            records.forEach(unsaved.get(worker)::remove);
            records.forEach(record ->
                rule.ifPresentOrElse(name -> filtered.put(record, name), () -> rows.add(record)));
            return new Event.Saved(worker, rangesOf(records.stream()), rule.orElse(null));
          });
    }
  }

  private RuleNeeds needs(String rule) {
    return model.rules().stream()
        .filter(each -> each.rule().equals(rule))
        .findFirst()
        .orElseThrow();
  }

  private void later(int worker, long millis, Supplier<Event> event) {
    due.add(new Due(now + millis, numbered++, worker, event));
  }

  static List<RecordRange> rangesOf(Stream<Long> records) {
    return Ranges.union(records.map(record -> new RecordRange(record, record + 1)));
  }
}
