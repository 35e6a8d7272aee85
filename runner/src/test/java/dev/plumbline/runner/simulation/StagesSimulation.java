package dev.plumbline.runner.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Tally;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.document.Canonical;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.ProcessId;
import dev.plumbline.keep.Texts;
import dev.plumbline.launch.BatchScripts;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.runner.protocol.Actor;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.protocol.Completion;
import dev.plumbline.runner.protocol.Observer;
import dev.plumbline.runner.protocol.Reconciler;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.protocol.StageReconciler;
import dev.plumbline.runner.protocol.StageScheduler;
import dev.plumbline.runner.protocol.Watcher;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.StageEntry;
import dev.plumbline.stages.StageProgress;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Three stages from submission to their end, with the real code for all that decides or writes. Any
 * process may be killed at any write.
 */
final class StagesSimulation {
  static final int STAGES = 3;
  private static final JobNames WHOLE = new JobNames("whole-");

  final World world;
  final SimulatedSlurm slurm;

  /** The runs in which a job has started, in that order. */
  final SequencedSet<RunId> worked = new LinkedHashSet<>();

  /** For each stage after the first, whether a watcher was waiting in the queue when it began. */
  final List<Boolean> wereWatched = new ArrayList<>();

  boolean isCancelled;
  private final Records records;
  private final Map<RunId, MemoryStore> stores = new HashMap<>();
  private final Map<RunId, Compiled> plans = new HashMap<>();
  private final Map<String, RunId> byJobPrefix = new HashMap<>();
  private final Set<RunId> merged = new HashSet<>();
  private boolean needsAPerson = true;

  StagesSimulation(World world) {
    this.world = world;
    this.records = new Records(new MemoryStore(world));
    this.slurm = new SimulatedSlurm(world, plan(0, 0).plan());
  }

  StageProgress play() throws RunnerException {
    try {
      for (int step = 0; advance(); step++) {
        assertThat(step).as("the workflow ends").isLessThan(20_000);
      }
    } finally {
      world.killAll();
    }
    world.faultsLeft = 0;
    return reconciler(0, null).look();
  }

  private boolean advance() {
    List<SimulatedSlurm.Task> startable = slurm.startable();
    List<World.Program> awake =
        world.processes.stream()
            .filter(each -> each.isKilled || each.wakesAt <= world.seconds)
            .toList();
    if (needsAPerson || world.fault(0.005)) {
      needsAPerson = false;
      person(false);
    } else if (!worked.isEmpty() && world.fault(0.002)) {
      person(true);
    } else if (!startable.isEmpty() && (awake.isEmpty() || world.chance.nextInt(4) == 0)) {
      start(world.anyOf(startable));
    } else if (!awake.isEmpty()) {
      world.resume(world.anyOf(awake));
    } else if (!world.processes.isEmpty()) {
      world.seconds = world.processes.stream().mapToLong(each -> each.wakesAt).min().orElseThrow();
    } else {
      return false;
    }
    return true;
  }

  /** `plumb submit` or `plumb cancel`, which is typed again until it has finished. */
  private void person(boolean cancels) {
    isCancelled |= cancels;
    world.start(
        self -> {
          StageReconciler whole = reconciler(self.pid, null);
          whole.order(cancels ? new StageEntry.Cancel() : new StageEntry.Continue());
          if (cancels) {
            whole
                .stages()
                .watcher(whole.look().runs().getLast(), null)
                .reconciler()
                .order(new Decision.Cancel());
          }
          until(() -> {
            StageProgress now = whole.advance();
            if (now.state().isOver()) {
              return true;
            }
            Reconciler current = whole.stages().watcher(now.runs().getLast(), null).reconciler();
            RunSnapshot snapshot = current.reconcile(true);
            return !snapshot.state().isOver() && current.canLeave(snapshot);
          });
        },
        ended -> {
          if (!ended.hasFinished && !ended.isKilled) {
            person(cancels);
          }
        });
  }

  private void start(SimulatedSlurm.Task task) {
    task.state = SchedulerObservation.State.RUNNING;
    task.process =
        world.start(
            self -> {
              if (task.isWatcher()) {
                StageReconciler whole = reconciler(self.pid, task.id());
                until(() -> whole.watch(task.id()));
              } else {
                work(byJobPrefix.get(task.name.replaceFirst("[0-9]+$", "")), task, self);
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
              // The same gap as for a run: a watcher that is killed before it has queued its
              // successor.
              needsAPerson |=
                  task.isWatcher()
                      && !ended.hasFinished
                      && slurm.queue.stream()
                          .noneMatch(other -> other.isWatcher() && other.isLive());
            });
  }

  private void work(RunId id, SimulatedSlurm.Task task, World.Program self) throws RunnerException {
    assertThat(merged)
        .as("the stage before is merged, and no other run is unfinished")
        .containsAll(
            worked.stream().filter(other -> !other.equals(id) && !worked.contains(id)).toList());
    worked.add(id);
    Optional<Attempt> attempt =
        Attempt.begin(
            open(id),
            task.submission,
            (Job.ArrayTask) task.job,
            new ProcessId("node", self.pid, 0, null),
            world);
    world.pause(world.chance.nextInt(100));
    if (attempt.isPresent()) {
      AbsolutePath file = attempt.get().output().resolve("rows.parquet");
      byte[] rows = "2".getBytes(UTF_8);
      stores.get(id).replace(plans.get(id).plan().folder().relativize(file).orElseThrow(), rows);
      attempt
          .get()
          .win(
              attempt
                  .get()
                  .offer(
                      new Attempt.Product(
                          List.of(
                              new DataFile(
                                  attempt.get().inDataset(file), Sha256.of(rows), rows.length, 2)),
                          Sha256.of(rows),
                          List.of(),
                          AttachmentList.NONE)));
    }
  }

  private StageReconciler reconciler(long pid, @Nullable Long job) {
    ProcessId self = new ProcessId(job == null ? "login" : "node", pid, 0, job);
    Actor actor =
        new Actor(
            self,
            world,
            other ->
                other.host().equals(self.host())
                    && world.processes.stream().noneMatch(process -> process.pid == other.pid()));
    return new StageReconciler(
        records,
        STAGES,
        new StageReconciler.Stages() {
          /*
           * Two processes may choose different runs, as when an earlier run to reuse ends between
           * their looks.
           */
          @Override
          public RunId begin(List<RunId> earlier) throws RunnerException {
            assertThat(merged).containsAll(earlier);
            if (!earlier.isEmpty()) {
              wereWatched.add(
                  slurm.queue.stream()
                      .anyMatch(task ->
                          task.isWatcher() && task.state == SchedulerObservation.State.PENDING));
            }
            Compiled compiled = plan(earlier.size(), world.chance.nextInt(2));
            RunId id = compiled.plan().runId();
            plans.put(id, compiled);
            Map<RelativePath, byte[]> inputs =
                new TreeMap<>(Comparator.comparing(RelativePath::text));
            compiled
                .documents()
                .forEach((path, document) ->
                    inputs.put(
                        compiled.plan().folder().relativize(path).orElseThrow(),
                        Canonical.PRETTY.bytes(document)));
            Run run =
                Run.create(
                        new BatchScripts(compiled.stored(), 1),
                        inputs,
                        stores.computeIfAbsent(id, _ -> new MemoryStore(world)),
                        new Timestamp(world.instant()))
                    .orElseThrow();
            byJobPrefix.put(run.names().prefix(), id);
            return id;
          }

          @Override
          public RunId resume(RunId run) throws RunnerException {
            if (isCancelled) {
              watcher(run, job).reconciler().order(new Decision.Continue(List.of()));
            }
            return run;
          }

          @Override
          public StageProgress.Latest look(RunId run) throws RunnerException {
            return new StageProgress.Latest(
                new Observer(open(run), actor).readRecords().state(), false);
          }

          @Override
          public Watcher watcher(RunId id, @Nullable Long itsJob) throws RunnerException {
            Run run = open(id);
            Scheduler scheduler =
                new StageScheduler(slurm.client(run.names()), run.names(), slurm.client(WHOLE));
            return new Watcher(
                new Reconciler(
                    run,
                    scheduler,
                    journal -> {
                      Tally tally =
                          new Completion(run, journal, _ -> Texts.inMemory()).publish().tally();
                      world.step(true);
                      merged.add(id);
                      return Completion.Ending.merged(tally);
                    },
                    actor),
                scheduler,
                itsJob);
          }

          @Override
          public void dismissWatchers(RunId run) throws RunnerException {
            Watcher.dismissAll(slurm.client(WHOLE));
          }
        });
  }

  private Run open(RunId id) throws RunnerException {
    return Run.open(plans.get(id).stored(), stores.get(id));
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

  /** A queue of four places has room for two watchers and two jobs. */
  private static Compiled plan(int stage, int choice) {
    return Simulation.compile(
        """
        {schema_version: 1, name: stage%d.%d, builder: {inline: {columns: [{name: id, column_type: sampler}]}},
         invocation: {num_records: 6, dataset_name: rows}, array_tasks: {count: 3}, retry: {max_attempts: 30}}
        """
            .formatted(stage, choice),
        """
        {"cluster": {"name": "c", "array_size": 100, "most_jobs": 4, "partitions": {"gpu": {"nodes": [{"count": 2, "cpus": 64, "memory": 1}]}}},
        """);
  }
}
