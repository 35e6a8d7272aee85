package dev.plumbline.runner.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Tally;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.dispatch.Order;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.dispatch.Workload;
import dev.plumbline.document.Canonical;
import dev.plumbline.joins.VerifiedDataset;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.ProcessId;
import dev.plumbline.keep.Choice;
import dev.plumbline.keep.Texts;
import dev.plumbline.launch.BatchScripts;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.reconcile.JournalSummary;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.protocol.Actor;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.protocol.Completion;
import dev.plumbline.runner.protocol.Observer;
import dev.plumbline.runner.protocol.Reconciler;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.protocol.Watcher;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Job;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.SchedulerObservation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One run from submission to its end, with the real code for all that decides or writes. */
final class Simulation {
  private static final int MOST_STEPS = 10_000;

  /** So few texts that most runs of several shards need a top-up. */
  private static final KeepTest.Questions QUESTIONS = new KeepTest.Questions(0.7, 75);

  private static final Map<String, Compiled> PLANS = new ConcurrentHashMap<>();

  final World world;
  final MemoryStore store;
  private final Compiled compiled;
  private final StoredPlan plan;
  private final SimulatedSlurm slurm;
  private final Rules rules;
  private final boolean isCalm;
  private final boolean hasPermanentFaults;
  private final @Nullable RealJob realJob;
  private final Map<Integer, SimulatedShard> keeping = new HashMap<>();
  private boolean isMerged;
  private boolean needsAPerson = true;
  private boolean isCancelled;
  private int merges;

  /** Runs an attempt in place of the few lines that otherwise stand in for a job. */
  interface RealJob {
    void run(Attempt attempt) throws RunnerException;
  }

  /** A run of a shape that follows from the seed. */
  Simulation(long seed, @Nullable Safeguard removed) {
    this(new World(seed, removed, false), 0, seed % 5 == 0, seed % 5 == 1, null, null);
  }

  /** A run of so many shards, and no faults. */
  Simulation(int shards) {
    this(new World(0, null, true), shards, false, false, null, null);
  }

  /** A run whose only faults are those within its jobs. */
  Simulation(Compiled compiled, RealJob job) {
    this(new World(0, null, true), 1, false, false, compiled, job);
  }

  private Simulation(
      World world,
      int shards,
      boolean allowsRejects,
      boolean hasTarget,
      @Nullable Compiled given,
      @Nullable RealJob realJob) {
    this.realJob = realJob;
    Random chance = world.chance;
    int count = shards > 0 ? shards : 1 + chance.nextInt(5);
    this.world = world;
    this.isCalm = shards > 0;
    this.hasPermanentFaults = !isCalm && chance.nextInt(4) == 0;
    this.compiled =
        given != null
            ? given
            : isCalm
                ? compile(shards, 1000, 10_000, "null", 3, "never", false, false)
                : compile(
                    count,
                    world.anyOf(List.of(2, 100)),
                    world.anyOf(List.of(4, 100)),
                    world.anyOf(List.of("null", "1", "" + Math.min(2, count))),
                    hasPermanentFaults ? 2 : 30,
                    world.anyOf(List.of("never", "if_possible")),
                    allowsRejects,
                    hasTarget);
    this.plan = StoredPlan.of(compiled.plan());
    this.store = new MemoryStore(world);
    this.slurm = new SimulatedSlurm(world, plan.plan());
    this.rules = new Rules(world, store, plan, slurm);
    if (!isCalm) {
      store.afterWrite = rules::afterWrite;
    }
  }

  /** Gives the run's state at the end. */
  RunState play() throws RunnerException {
    try {
      for (int step = 0; advance(); step++) {
        assertThat(isCalm || step < MOST_STEPS).as("the run ends").isTrue();
      }
    } finally {
      world.killAll();
    }
    world.faultsLeft = 0;
    rules.atTheEnd(this::look, isMerged);
    RunSnapshot end = look();
    if (!hasPermanentFaults && !isCancelled && merges < 5) {
      assertThat(end.state()).isEqualTo(RunState.SUCCEEDED);
    }
    return end.state();
  }

  RunSnapshot look() throws RunnerException {
    Run run = Run.open(plan, store);
    return new Observer(run, new Actor(new ProcessId("login", 0, 0, null), world, _ -> true))
        .look(slurm.client(run.names()));
  }

  private boolean advance() {
    List<SimulatedSlurm.Task> startable = slurm.startable();
    if (isCalm && !startable.isEmpty()) {
      startable.forEach(this::start);
      while (world.processes.stream().anyMatch(each -> each.wakesAt <= world.seconds)) {
        List.copyOf(world.processes).stream()
            .filter(each -> each.wakesAt <= world.seconds)
            .forEach(world::resume);
      }
      return true;
    }
    List<World.Program> awake =
        world.processes.stream()
            .filter(each -> each.isKilled || each.wakesAt <= world.seconds)
            .toList();
    if (needsAPerson || world.fault(0.01)) {
      needsAPerson = false;
      person(false);
    } else if (world.fault(0.002) && rules.exists()) {
      person(true);
    } else if (!startable.isEmpty() && (awake.isEmpty() || world.chance.nextInt(4) == 0)) {
      start(world.anyOf(startable));
    } else if (!awake.isEmpty()) {
      mishap();
      world.resume(world.anyOf(awake));
    } else if (!world.processes.isEmpty()) {
      world.seconds = world.processes.stream().mapToLong(each -> each.wakesAt).min().orElseThrow();
    } else {
      return false;
    }
    return true;
  }

  /**
   * A node is declared dead and its job goes on, or the job is killed, or is started a second time.
   */
  private void mishap() {
    List<SimulatedSlurm.Task> running =
        slurm.queue.stream()
            .filter(task -> task.state == SchedulerObservation.State.RUNNING && !task.isWatcher())
            .toList();
    if (!running.isEmpty() && world.fault(0.05)) {
      SimulatedSlurm.Task task = world.anyOf(running);
      switch (world.chance.nextInt(3)) {
        case 0 -> slurm.end(task, SchedulerObservation.State.NODE_FAILED);
        case 1 -> {
          task.process.isKilled = true;
          slurm.end(
              task,
              world.anyOf(
                  List.of(
                      SchedulerObservation.State.PREEMPTED,
                      SchedulerObservation.State.TIMED_OUT,
                      SchedulerObservation.State.CANCELLED)));
        }
        default -> task.state = SchedulerObservation.State.PENDING;
      }
      task.process.wakesAt += world.chance.nextInt(3) * 50L;
    }
  }

  /** `plumb submit` or `plumb cancel`, which is typed again until it has finished. */
  private void person(boolean cancels) {
    isCancelled |= cancels;
    world.start(
        self -> {
          Map<RelativePath, byte[]> inputs =
              new TreeMap<>(Comparator.comparing(RelativePath::text));
          compiled
              .documents()
              .forEach((path, document) ->
                  inputs.put(
                      plan.folder().relativize(path).orElseThrow(),
                      Canonical.PRETTY.bytes(document)));
          Run run =
              store.exists(new RelativePath(RunFolder.RUN))
                  ? Run.open(plan, store)
                  : Run.create(
                          new BatchScripts(plan, 1), inputs, store, new Timestamp(world.instant()))
                      .orElseThrow();
          Reconciler reconciler = reconciler(run, new ProcessId("login", self.pid, 0, null));
          if (cancels || (isCancelled && world.chance.nextBoolean())) {
            reconciler.order(cancels ? new Decision.Cancel() : new Decision.Continue(List.of()));
          }
          until(() -> reconciler.canLeave(reconciler.reconcile(true)));
        },
        ended -> {
          if (!ended.hasFinished && !ended.isKilled) {
            person(cancels);
          }
        });
  }

  private void start(SimulatedSlurm.Task task) {
    task.state = SchedulerObservation.State.RUNNING;
    rules.afterStart();
    task.process =
        world.start(
            self -> {
              Run run = Run.open(plan, store);
              if (task.isWatcher()) {
                watch(run, task, self);
              } else {
                work(run, task, self);
              }
            },
            ended -> {
              if (ended.equals(task.process) && task.state == SchedulerObservation.State.RUNNING) {
                slurm.end(
                    task,
                    ended.hasFinished
                        ? SchedulerObservation.State.COMPLETED
                        : SchedulerObservation.State.FAILED);
              }
              // The one gap: a watcher that is killed before it has queued its successor.
              needsAPerson |=
                  task.isWatcher()
                      && !ended.hasFinished
                      && world.removed != Safeguard.A_WATCHERS_SUCCESSOR
                      && slurm.queue.stream()
                          .noneMatch(other -> other.isWatcher() && other.isLive());
            });
  }

  private void watch(Run run, SimulatedSlurm.Task task, World.Program self) {
    Watcher watcher =
        new Watcher(
            reconciler(run, new ProcessId("node", self.pid, 0, task.id())),
            slurm.client(run.names()),
            task.id());
    until(watcher::step);
  }

  private void work(Run run, SimulatedSlurm.Task task, World.Program self) throws RunnerException {
    Attempt attempt =
        Attempt.begin(
                run,
                task.submission,
                (Job.ArrayTask) task.job,
                new ProcessId("n" + self.pid % 2, self.pid, 0, null),
                world)
            .orElse(null);
    if (attempt == null) {
      return;
    }
    rules.begun(attempt);
    if (realJob != null) {
      realJob.run(attempt);
      return;
    }
    Optional<Failure> expectedFailure = attempt.expectedFailure();
    long rows = attempt.shard().recordRange().length();
    world.pause(isCalm ? 0 : world.chance.nextInt(100));
    if (expectedFailure.isPresent()) {
      attempt.fail(expectedFailure.get());
    } else if (hasPermanentFaults && world.chance.nextInt(3) == 0) {
      attempt.fail(Failure.of(Failure.Cause.SERVER_START, "it cannot start"));
    } else if (world.fault(0.2)) {
      attempt.report(0, 1, Map.of(), 0, false, false);
      attempt.fail(
          Failure.of(
              world.anyOf(List.of(Failure.Cause.SERVER_DIED, Failure.Cause.TIME_LIMIT)),
              "it went wrong"));
    } else if (plan.plan().hasTarget()) {
      attempt.win(attempt.offer(keep(attempt)));
    } else {
      List<Reject> rejects = dispatch(attempt.shard(), new Random(self.pid));
      long made = rows - rejects.size() - (world.fault(0.05) && rejects.isEmpty() ? 1 : 0);

      attempt.win(
          attempt.offer(
              new Attempt.Product(
                  List.of(rowsFile(attempt, made)), plan.digest(), rejects, AttachmentList.NONE)));
    }
  }

  /** An attempt goes on from what the earlier ones have saved, if the plan says so. */
  private Attempt.Product keep(Attempt attempt) throws RunnerException {
    PlannedShard planned = attempt.shard();
    Workload workload = Workload.of(plan.plan(), planned.recordRange(), attempt.target());
    if (!plan.plan().resumes()) {
      keeping.remove(planned.shardIndex());
    }
    Order.Finish finish =
        (Order.Finish)
            keeping
                .computeIfAbsent(
                    planned.shardIndex(), index -> new SimulatedShard(QUESTIONS, new Random(index)))
                .run(workload);
    assertThat(finish.shortfall()).isNull();
    List<LeftOut.Group> groups = new ArrayList<>();
    List<DataFile> attached = new ArrayList<>();
    for (Map.Entry<String, List<RecordRange>> each :
        finish.outcome().filtered().byRule().entrySet()) {
      RelativePath name = new RelativePath("plumb-filtered/" + groups.size() + ".parquet");
      groups.add(new LeftOut.Group(each.getKey(), each.getValue(), List.of(), name));
      attached.add(
          write(
              attempt.output().resolve(AttachmentList.FOLDER + "/" + name),
              name,
              Ranges.count(each.getValue())));
    }
    DataFile rows =
        rowsFile(
            attempt, planned.recordRange().length() - Ranges.count(finish.outcome().leftOut()));
    return new Attempt.Product(
        List.of(rows),
        plan.digest(),
        List.of(),
        new AttachmentList(attached, List.of()),
        groups,
        finish.outcome());
  }

  private DataFile rowsFile(Attempt attempt, long rows) throws RunnerException {
    AbsolutePath file = attempt.output().resolve("rows.parquet");
    return write(file, attempt.inDataset(file), rows);
  }

  private DataFile write(AbsolutePath file, RelativePath listed, long rows) throws RunnerException {
    byte[] data = Long.toString(rows).getBytes(UTF_8);
    store.replace(plan.folder().relativize(file).orElseThrow(), data);
    return new DataFile(listed, Sha256.of(data), data.length, rows);
  }

  /** Where the plan allows it, the first record of every second shard is always refused. */
  private List<Reject> dispatch(PlannedShard shard, Random chance) {
    Workload workload = Workload.of(plan.plan(), shard.recordRange(), OptionalLong.empty());
    SimulatedWorkers.Model model =
        (record, _) ->
            record % 4 == 0 && workload.allowance().any() > 0
                ? SimulatedWorkers.failure(record, RecordFailure.Cause.REFUSED, "too long", false)
                : null;
    return ((Order.Finish) new SimulatedWorkers(workload, chance, model).run()).rejects();
  }

  private Reconciler reconciler(Run run, ProcessId self) {
    Predicate<ProcessId> isGone =
        other ->
            other.host().equals(self.host())
                && world.processes.stream().noneMatch(process -> process.pid == other.pid());
    return new Reconciler(
        run,
        slurm.client(run.names()),
        journal -> merge(run, journal),
        new Actor(self, world, isGone));
  }

  private Completion.Ending merge(Run run, JournalSummary journal) throws RunnerException {
    merges++;
    Completion completion = new Completion(run, journal, this::texts);
    Optional<Completion.Ending> shortfall = completion.shortfall();
    if (shortfall.isPresent()) {
      merges--;
      return shortfall.get();
    }
    VerifiedDataset dataset = completion.publish();
    Tally tally = dataset.tally();
    long rejects =
        dataset.run().winners().stream().mapToLong(winner -> winner.rejects().size()).sum();
    assertThat(tally.rows() + tally.filteredRecords() + tally.notNeeded() + rejects)
        .as("each record is a row, filtered, not needed or a reject")
        .isEqualTo(plan.plan().records().length());
    if (plan.plan().hasTarget()) {
      List<RecordRange> rows =
          Ranges.unionOf(dataset.run().winners().stream().map(winner -> winner.account().rows()));
      List<Long> kept =
          Ranges.records(Ranges.minus(rows, dataset.selection().value().removed()))
              .boxed()
              .toList();
      assertThat(kept)
          .hasSize(Math.toIntExact(plan.plan().keep().rows()))
          .isEqualTo(QUESTIONS.kept(kept.stream().mapToLong(each -> each)));
    }
    world.step(true);
    isMerged = true;
    return Completion.Ending.merged(tally);
  }

  private Texts texts(List<VerifiedWinner> winners) {
    Texts texts = Texts.inMemory();
    winners.forEach(winner ->
        Ranges.records(Choice.compared(plan.plan(), winner.account()))
            .forEach(record -> texts.put(record, List.of(QUESTIONS.text(record)))));
    return texts;
  }

  private void until(RunnerException.Work<Boolean> done) {
    while (true) {
      try {
        if (done.run()) {
          return;
        }
      } catch (RunnerException exception) {
        assertThat(exception.isTemporary()).as(exception.reason()).isTrue();
      }
      world.pause(25);
    }
  }

  private static Compiled compile(
      int shards,
      int arraySize,
      int submitLimit,
      String atOnce,
      int attempts,
      String resume,
      boolean allowsRejects,
      boolean hasTarget) {
    String run =
        """
        {schema_version: 1, name: run, builder: {inline: {columns: [{name: id, column_type: sampler}]}},
         invocation: {num_records: %d, dataset_name: rows, resume: %s, max_rejected: %s}, array_tasks: {count: %d, max_concurrent: %s}, retry: {max_attempts: %d}, keep: %s}
        """
            .formatted(
                (hasTarget ? 60 : 2) * shards,
                resume,
                allowsRejects ? "0.5" : "null",
                shards,
                atOnce,
                attempts,
                hasTarget ? "{where: '{{ id }}', unique: id, rows: " + 4 * shards + "}" : "null");

    String cluster =
        """
        {"cluster": {"name": "c", "array_size": %d, "most_jobs": %d, "partitions": {"gpu": {"nodes": [{"count": 2, "cpus": 64, "memory": 1}]}}},
        """
            .formatted(arraySize, submitLimit);
    return compile(run, cluster);
  }

  /** {@code cluster} is the start of the lock. */
  static Compiled compile(String run, String cluster) {
    return PLANS.computeIfAbsent(
        run + cluster,
        _ ->
            PlanCompiler.compile(
                    new Authored(
                        Source.of("run.yaml", run),
                        Source.of("profile.yaml", example("profile.yaml")),
                        _ -> new Authored.Missing("", List.of())),
                    Source.of(
                        "lock.json", cluster + example("questions/run.lock.json").substring(1)),
                    Options.NONE)
                .orElseThrow());
  }

  private static String example(String name) {
    try {
      return Files.readString(Path.of("../examples", name));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
