package dev.plumbline.runner.session;

import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.history.History;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.journal.Outcome;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reconcile.ShardFacts;
import dev.plumbline.reconcile.Situation;
import dev.plumbline.reconcile.Standing;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Memo;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.inputs.PinnedFiles;
import dev.plumbline.runner.merge.Merger;
import dev.plumbline.runner.process.Interrupt;
import dev.plumbline.runner.process.Processes;
import dev.plumbline.runner.run.Actor;
import dev.plumbline.runner.run.HistoryReader;
import dev.plumbline.runner.run.Observer;
import dev.plumbline.runner.run.Reconciler;
import dev.plumbline.runner.run.Run;
import dev.plumbline.runner.run.Verdicts;
import dev.plumbline.runner.scheduler.LocalScheduler;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.scheduler.SlurmScheduler;
import dev.plumbline.runner.slurm.Slurm;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A run, as this process looks after it. */
public final class Session {
  private static final Duration CANCELLATION_PATIENCE = Duration.ofMinutes(1);

  private final Host host;
  private final Run run;
  private final @Nullable Long job;
  private final Actor actor;
  private final HistoryReader history;
  private @Nullable Scheduler scheduler;
  private @Nullable Reconciler reconciler;

  /** {@code job} is the watcher's that this process is, if it is one. */
  public Session(Host host, Run run, @Nullable Long job) {
    Processes processes = new Processes(host);
    this.host = host;
    this.run = run;
    this.job = job;
    this.history = new HistoryReader(run.plan(), run.records());
    this.actor = new Actor(processes.self(job), InstantSource.system(), processes::isGone);
  }

  public Run run() {
    return run;
  }

  public @Nullable Long job() {
    return job;
  }

  public boolean isLocal() {
    return run.plan().isLocal();
  }

  public Scheduler scheduler() throws Obstacle {
    if (scheduler == null) {
      scheduler =
          isLocal()
              ? new LocalScheduler(host, run.plan(), run.names(), run.records())
              : new SlurmScheduler(slurm(host, run.plan()), run.plan(), run.names());
    }
    return scheduler;
  }

  public Reconciler reconciler() throws Obstacle {
    if (reconciler == null) {
      reconciler = new Reconciler(run, scheduler(), merger()::merge, actor);
    }
    return reconciler;
  }

  /** Lifts a cancellation and gives failed shards a fresh budget, where there are such. */
  public void resume() throws Obstacle {
    Situation situation = lookAtRecords();
    if (situation.state() != RunState.SUCCEEDED) {
      requireInputs(situation);
      if (situation.ledger().isCancelled()
          || situation.ledger().refusal().isPresent()
          || situation.standings().stream()
              .anyMatch(each -> each == Standing.FAILED || each == Standing.CANCELLED)) {
        reconciler().order(new Decision.Continue(List.of()));
      }
    } else if (hasLostItsDataset(situation) || !shardsThatLostTheirWinner(situation).isEmpty()) {
      merge();
    }
  }

  /** Gives one shard a fresh budget. */
  public void retry(int shard) throws Obstacle {
    requireInputs(lookAtRecords());
    reconciler().order(new Decision.Continue(List.of(shard)));
  }

  /** A merge reads no input. */
  private void requireInputs(Situation situation) throws Obstacle {
    requireSecrets(host, run.plan());
    if (!situation.standings().stream().allMatch(Standing.WON::equals)) {
      requirePins(host, run.plan(), run.builder());
    }
  }

  /** A job would refuse a changed input, but only after its wait in the queue. */
  static void requirePins(Host host, ResolvedPlan plan, Node builder) throws Obstacle {
    Memo memo = new Memo(host);
    PinnedFiles.check(WorkerRequest.of(plan, builder), memo);
    PinnedFiles.python(host, plan.client().runtime(), memo);
  }

  /** Waits a while for the jobs to be gone. */
  public Situation cancel() throws Obstacle {
    if (lookAtRecords().state() != RunState.SUCCEEDED) {
      reconciler().order(new Decision.Cancel());
    }
    Instant deadline = Instant.now().plus(CANCELLATION_PATIENCE);
    Situation situation = reconciler().reconcile(false);
    while (!(situation.state().isOver() && situation.liveTasks().isEmpty())
        && Instant.now().isBefore(deadline)) {
      Interrupt.sleep(Duration.ofMillis(isLocal() ? 50 : 500));
      situation = reconciler().reconcile(false);
    }
    return situation;
  }

  /** At a person's wish, and at once. It needs no scheduler, since every shard has won. */
  public Situation merge() throws Obstacle {
    for (int shard : shardsThatLostTheirWinner(lookAtRecords())) {
      new Verdicts(run).restoreWinner(ShardId.of(shard));
    }
    Situation before = lookAtRecords();
    if (!before.ledger().isMerged()) {
      merger().merge();
      Journal journal = new Journal(run.records());
      Timestamp now = new Timestamp(Instant.now());
      journal.conclude(
          journal.append(new JournalEntry(now, actor.self(), new Decision.Merge())),
          new Outcome(Outcome.Kind.DONE, now, null, null));
      return lookAtRecords();
    }
    if (merger().isPublished()) {
      merger().prove();
    } else {
      merger().merge();
    }
    return before;
  }

  /** Their attempts have succeeded, so a merge can write their {@code winner.json} again. */
  public static List<Integer> shardsThatLostTheirWinner(Situation situation) {
    return IntStream.range(0, situation.standings().size())
        .filter(shard -> situation.facts(shard).stage() == ShardFacts.Stage.SUCCEEDED)
        .boxed()
        .toList();
  }

  /** Whether the run has been merged, and a file of its dataset is gone since. */
  public boolean hasLostItsDataset(Situation situation) throws Obstacle {
    return situation.state() == RunState.SUCCEEDED && !merger().isPublished();
  }

  public History history(Situation situation) throws Obstacle {
    return history.read(situation);
  }

  private Merger merger() {
    return new Merger(host, run);
  }

  public Situation lookAtRecords() throws Obstacle {
    return new Observer(run, actor).lookAtRecords();
  }

  /** Jobs take their secrets from whoever submits them. */
  static void requireSecrets(Host host, ResolvedPlan plan) throws Obstacle {
    List<VariableName> unset =
        WorkerRequest.secrets(plan).stream()
            .filter(name -> host.setting(name.text()).isEmpty())
            .toList();
    if (!unset.isEmpty()) {
      throw Obstacle.of(
              Code.SECRET_UNSET,
              "the run needs {}, which {} not set",
              Words.and(Words.quoted(unset)),
              unset.size() == 1 ? "is" : "are")
          .help("export it in this shell");
    }
  }

  static Slurm slurm(Host host, ResolvedPlan plan) throws Obstacle {
    return Slurm.find(host, plan.schedulerBinPath())
        .or(() -> Slurm.find(host, null))
        .orElseThrow(() ->
            Obstacle.of(Code.UNAVAILABLE, "Slurm is not on this machine")
                .help("use one of the cluster's login nodes"));
  }
}
