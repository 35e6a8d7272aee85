package dev.plumbline.runner.simulation;

import dev.plumbline.journal.Usage;
import dev.plumbline.pace.Governor;
import dev.plumbline.pace.Traffic;
import dev.plumbline.runner.node.workers.WorkerLink;
import dev.plumbline.runner.system.Json;
import dev.plumbline.shape.Shape;
import dev.plumbline.wire.FromWorker;
import dev.plumbline.wire.ShardOrder;
import dev.plumbline.wire.ToWorker;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;

/** A worker for which a record is one request. Each message goes through its declared form. */
final class SimulatedWorker implements WorkerLink {
  private static final long LOADING_MILLIS = 3000;
  private static final long COUNTING_MILLIS = 500;
  private static final long SAVING_MILLIS = 5000;

  private final SimulatedClock clock;
  private final SimulatedServers servers;
  private final SimulatedJobs.Disk disk;
  private final Consumer<FromWorker> listener;
  private final Queue<Long> held = new ArrayDeque<>();
  private final List<Long> unsaved = new ArrayList<>();
  private final List<FromWorker.Judged> judged = new ArrayList<>();
  private ShardOrder shard;
  private ToWorker.Start start;
  private long limit;
  private long open;
  private String ending;
  private boolean isFrozen;

  SimulatedWorker(
      SimulatedClock clock,
      SimulatedServers servers,
      SimulatedJobs.Disk disk,
      Consumer<FromWorker> listener) {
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
      case ToWorker.Make(List<Long> records) -> held.addAll(records);
      case ToWorker.Limit(Map<String, Long> shares) -> limit = shares.get(SimulatedJobs.ALIAS);
      case ToWorker.Save() -> save();
      case ToWorker.Finish order ->
          report(new FromWorker.Finished(disk.write(shard, order), List.of(), List.of()));
      case ToWorker.Retry _, ToWorker.Drop _, ToWorker.Secrets _ ->
          throw new AssertionError("no record has failed: " + message);
    }
    admit();
  }

  private void getReady() {
    if (start.isFirst()) {
      report(new FromWorker.Surveyed(false, true));
    }
    count();
    report(new FromWorker.Ready());
    every(COUNTING_MILLIS, this::count);
    every(SAVING_MILLIS, this::save);
  }

  private void admit() {
    for (; open < limit && !held.isEmpty(); open++) {
      long record = held.remove();
      servers.send(
          new SimulatedServers.Request(
              () -> ending == null, replica -> later(0, () -> answered(record, replica))));
    }
  }

  private void answered(long record, int replica) {
    open--;
    disk.answers++;
    judged.add(new FromWorker.Judged(SimulatedJobs.ALIAS, replica, 1, 0));
    unsaved.add(record);
    report(new FromWorker.Made(List.of(record)));
    admit();
  }

  private void save() {
    if (!unsaved.isEmpty()) {
      report(new FromWorker.Saved(disk.save(start, unsaved)));
      unsaved.clear();
    }
  }

  private void count() {
    long answers = judged.size();
    Traffic traffic = new Traffic(open, held.size(), answers, 100 * answers, 2000 * answers, 0, 0);
    List<Usage.Answers> columns =
        answers == 0 ? List.of() : List.of(new Usage.Answers("answer", answers, 0, 0, 0, 0));
    report(
        new FromWorker.Counted(
            new Governor.Report(
                1, 100, Map.of(SimulatedJobs.ALIAS, traffic), Map.of(SimulatedJobs.ALIAS, limit)),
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
    if (isRunning()) {
      save();
    }
    ending = "the worker was stopped";
  }

  @Override
  public void close() {
    requestStop();
  }
}
