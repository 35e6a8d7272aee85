package dev.plumbline.runner.simulation;

import dev.plumbline.journal.Usage;
import dev.plumbline.pace.Governor;
import dev.plumbline.pace.Traffic;
import dev.plumbline.runner.node.workers.WorkerLink;
import dev.plumbline.runner.system.Json;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Shape;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.ShardOrder;
import dev.plumbline.wire.ToWorker;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A worker for which a record is a chain of requests. Each message goes through its declared form.
 */
final class SimulatedWorker implements WorkerLink {
  private static final long LOADING_MILLIS = 3000;
  private static final long COUNTING_MILLIS = 200;
  private static final long SAVING_MILLIS = 5000;

  private final SimulatedClock clock;
  private final SimulatedServers servers;
  private final SimulatedJobs.Disk disk;
  private final Consumer<FromWorker> listener;
  private final List<String> chain;
  private final Map<String, Gate> gates = new TreeMap<>();

  /** How many answers each unfinished record has. */
  private final Map<Long, Integer> answered = new HashMap<>();

  private final Set<Long> changed = new TreeSet<>();
  private List<Segment> restored = List.of();
  private final List<Long> unsaved = new ArrayList<>();
  private final List<FromWorker.Judged> judged = new ArrayList<>();
  private ShardOrder shard;
  private ToWorker.Start start;

  private String ending;
  private boolean isFrozen;

  private static final class Gate {
    final Queue<Long> held = new PriorityQueue<>();
    long limit;
    long open;
    long answers;
  }

  /** {@code chain} has the alias of each column. */
  SimulatedWorker(
      List<String> chain,
      SimulatedClock clock,
      SimulatedServers servers,
      SimulatedJobs.Disk disk,
      Consumer<FromWorker> listener) {
    this.chain = chain;
    chain.forEach(alias -> gates.put(alias, new Gate()));
    this.clock = clock;
    this.servers = servers;
    this.disk = disk;
    this.listener = listener;
  }

  void kill() {
    ending = "the worker was killed";
  }

  void freeze() {
    isFrozen = true;
  }

  boolean isRunning() {
    return ending == null && !isFrozen;
  }

  @Override
  public void send(ToWorker sent) {
    ToWorker message = throughPipe(ToWorker.SHAPE, sent);
    later(1, () -> obey(message));
  }

  private void obey(ToWorker message) {
    switch (message) {
      case ShardOrder given -> shard = given;
      case ToWorker.Start given -> {
        start = given;
        later(LOADING_MILLIS, this::getReady);
      }
      case ToWorker.Make(List<Long> records) -> records.forEach(this::begin);
      case ToWorker.Restore order -> restored = order.segments();
      case ToWorker.Limit(Map<String, Long> shares) ->
          gates.forEach((alias, gate) -> gate.limit = shares.get(alias));
      case ToWorker.Save() -> save();
      case ToWorker.Finish order ->
          report(
              new FromWorker.Finished(disk.write(shard, order), List.of(), List.of(), List.of()));
      case ToWorker.Retry _, ToWorker.Drop _, ToWorker.Steer _, ToWorker.Secrets _ ->
          throw new AssertionError("no record has failed: " + message);
    }
    admit();
  }

  private void getReady() {
    if (start.isFirst()) {
      report(new FromWorker.Surveyed(false, true, List.of()));
    }
    count();
    report(new FromWorker.Ready());
    every(COUNTING_MILLIS, this::count);
    every(SAVING_MILLIS, this::save);
  }

  private void begin(long record) {
    int columns =
        restored.stream()
            .filter(segment ->
                segment.records().stream()
                    .anyMatch(range ->
                        range.startIndex() <= record && record < range.endIndexExclusive()))
            .mapToInt(segment -> segment.columns().size())
            .findFirst()
            .orElse(0);
    if (columns > 0) {
      answered.put(record, columns);
    }
    gates.get(chain.get(columns)).held.add(record);
  }

  private void admit() {
    gates.forEach((alias, gate) -> {
      for (; gate.open < gate.limit && !gate.held.isEmpty(); gate.open++) {
        long record = gate.held.remove();
        servers.send(
            alias,
            new SimulatedServers.Request(
                () -> ending == null, replica -> later(0, () -> answered(record, alias, replica))));
      }
    });
  }

  private void answered(long record, String alias, int replica) {
    gates.get(alias).open--;
    gates.get(alias).answers++;
    disk.answers++;
    judged.add(new FromWorker.Judged(alias, replica, 1, 0));
    int columns = answered.merge(record, 1, Integer::sum);
    if (columns < chain.size()) {
      changed.add(record);
      gates.get(chain.get(columns)).held.add(record);
    } else {
      answered.remove(record);
      changed.remove(record);
      unsaved.add(record);
      report(new FromWorker.Made(List.of(record)));
    }
    admit();
  }

  private void save() {
    if (!unsaved.isEmpty()) {
      report(new FromWorker.Saved(disk.save(start, unsaved, null)));
      unsaved.clear();
    }
    if (shard.hasPools()) {
      changed.stream()
          .collect(Collectors.groupingBy(answered::get))
          .forEach((columns, records) ->
              report(new FromWorker.Saved(disk.save(start, records, chain.subList(0, columns)))));
    }
    changed.clear();
  }

  private void count() {
    Map<String, Traffic> traffic = new TreeMap<>();
    Map<String, Long> shares = new TreeMap<>();
    gates.forEach((alias, gate) -> {
      traffic.put(
          alias,
          new Traffic(
              gate.open,
              gate.held.size(),
              gate.answers,
              100 * gate.answers,
              2000 * gate.answers,
              0,
              0));
      shares.put(alias, gate.limit);
      gate.answers = 0;
    });
    long answers = judged.size();
    List<Usage.Answers> columns =
        answers == 0 ? List.of() : List.of(new Usage.Answers("answer", answers, 0, 0, 0, 0));
    report(
        new FromWorker.Counted(
            new Governor.Report(1, 100, shard.hasPools() ? answered.size() : 0, traffic, shares),
            new Usage(0, 0, 100 * answers, columns),
            List.copyOf(judged),
            false));
    judged.clear();
  }

  private void every(long millis, Runnable action) {
    later(
        millis,
        () -> {
          action.run();
          every(millis, action);
        });
  }

  private void later(long millis, Runnable action) {
    clock.after(
        millis,
        () -> {
          if (isRunning()) {
            action.run();
          }
        });
  }

  private void report(FromWorker message) {
    listener.accept(throughPipe(FromWorker.SHAPE, message));
  }

  private static <T> T throughPipe(Shape<T> shape, T message) {
    return Json.bind(shape, shape.write(message)).orElseThrow();
  }

  @Override
  public Optional<String> ending() {
    return Optional.ofNullable(ending);
  }

  @Override
  public void requestStop() {
    if (isRunning() && shard != null) {
      save();
    }
    ending = "the worker was stopped";
  }

  @Override
  public void close() {
    requestStop();
  }
}
