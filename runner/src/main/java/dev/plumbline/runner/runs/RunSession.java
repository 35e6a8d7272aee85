package dev.plumbline.runner.runs;

import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.history.History;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.journal.Progress;
import dev.plumbline.platform.Platform;
import dev.plumbline.reconcile.Loading;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reconcile.ShardFacts;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.runner.merge.Merger;
import dev.plumbline.runner.protocol.Actor;
import dev.plumbline.runner.protocol.Completion;
import dev.plumbline.runner.protocol.HistoryReader;
import dev.plumbline.runner.protocol.Observer;
import dev.plumbline.runner.protocol.Reconciler;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.protocol.Verdicts;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Processes;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.Recorded;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A run, with the scheduler and reconciler that this process uses to manage it. */
public final class RunSession {
  private static final Duration CANCEL_TIMEOUT = Duration.ofMinutes(1);

  private final Host host;
  private final Run run;

  private final Actor actor;
  private final HistoryReader history;
  private Parallel.Step<Scheduler, Scheduler> adapter = own -> own;
  private @Nullable Scheduler scheduler;
  private @Nullable Reconciler reconciler;

  /** {@code job} is this process's job id if it runs as a watcher job, and null otherwise. */
  public RunSession(Host host, Run run, @Nullable Long job) {
    Processes processes = new Processes(host);
    this.host = host;
    this.run = run;

    this.history = new HistoryReader(run.plan(), run.records());
    this.actor = new Actor(processes.self(job), InstantSource.system(), processes::isGone);
  }

  /** Has the run use another scheduler, which is made from its own when it is first needed. */
  public RunSession through(Parallel.Step<Scheduler, Scheduler> other) {
    adapter = other;
    return this;
  }

  public Run run() {
    return run;
  }

  public Platform platform() {
    return Platform.of(run.plan());
  }

  public Scheduler scheduler() throws RunnerException {
    if (scheduler == null) {
      scheduler =
          adapter.apply(
              Schedulers.of(host, run.plan())
                  .open(run.names(), run.plan().folder().root(), run.records()));
    }
    return scheduler;
  }

  public Reconciler reconciler() throws RunnerException {
    if (reconciler == null) {
      reconciler = new Reconciler(run, scheduler(), merger()::merge, actor);
    }
    return reconciler;
  }

  /**
   * Undoes any cancellation, and resets the retry budget of one shard, or else of all that have
   * failed.
   */
  public void resume(Optional<Integer> shard, Supplies supplies) throws RunnerException {
    RunSnapshot snapshot = readRecords();
    if (snapshot.state() != RunState.SUCCEEDED) {
      supplies.requireSecrets(run.plan());
      // A merge reads no input.
      if (!snapshot.shardStates().stream().allMatch(ShardState.WON::equals)) {
        supplies.provide(run.plan(), run.builder(), /* hasRunBefore= */ true);
        KeptServers.makeRoomFor(run.plan(), host);
      }
      if (shard.isPresent()
          || snapshot.journalSummary().setback().isPresent()
          || snapshot.journalSummary().isCancelled()
          || snapshot.journalSummary().refusal().isPresent()
          || snapshot.journalSummary().shortfall().isPresent()
          || snapshot.shardStates().stream()
              .anyMatch(each -> each == ShardState.FAILED || each == ShardState.CANCELLED)) {
        reconciler().order(new Decision.Continue(shard.stream().toList()));
      }
    } else if (hasLostItsDataset(snapshot) || !shardsThatLostTheirWinner(snapshot).isEmpty()) {
      merge();
    }
  }

  /** Cancels the run, and waits a limited time for its jobs to end. */
  public RunSnapshot cancel() throws RunnerException {
    if (readRecords().state() != RunState.SUCCEEDED) {
      reconciler().order(new Decision.Cancel());
    }
    Instant deadline = Instant.now().plus(CANCEL_TIMEOUT);
    RunSnapshot snapshot = reconciler().reconcile(false);
    for (long pause = platform().pollMillis(0) / 4;
        !(snapshot.state().isOver() && snapshot.liveTasks().isEmpty())
            && Instant.now().isBefore(deadline);
        pause += pause / 2) {
      Interrupt.sleep(Duration.ofMillis(pause));
      snapshot = reconciler().reconcile(false);
    }
    return snapshot;
  }

  /**
   * Merges now, at the user's request. This needs no scheduler, because every shard has a winner.
   */
  public RunSnapshot merge() throws RunnerException {
    for (int shard : shardsThatLostTheirWinner(readRecords())) {
      new Verdicts(run).restoreWinner(ShardId.of(shard));
    }
    RunSnapshot before = readRecords();
    if (!before.journalSummary().isMerged()) {
      Completion.Ending ending = mergeOrRefuse(before);
      Journal journal = new Journal(run.records());
      Timestamp now = new Timestamp(Instant.now());
      journal.conclude(
          journal.append(new JournalEntry(now, actor.self(), new Decision.Merge())),
          ending.at(now));
      return readRecords();
    }
    if (merger().isWhole()) {
      var _ = Completion.prove(run);
    } else {
      var _ = mergeOrRefuse(before);
    }
    return before;
  }

  private Completion.Ending mergeOrRefuse(RunSnapshot snapshot) throws RunnerException {
    Completion.Ending ending = merger().merge(snapshot.journalSummary());
    if (ending.shortfall() != null) {
      throw RunnerException.of(Code.MERGE_REFUSED, "{}", ending.shortfall())
          .help(
              ending.topUps().isEmpty()
                  ? "`--incomplete DEST` writes the rows that have passed"
                  : "`plumb retry` makes them, and then merges");
    }
    return ending;
  }

  /** How many shards block a merge. */
  public static long shardsWithoutWinner(RunSnapshot snapshot) {
    return snapshot.shardStates().stream().filter(each -> !each.hasRows()).count()
        - shardsThatLostTheirWinner(snapshot).size();
  }

  /**
   * The shards that have a successful attempt but no {@code winner.json}. A merge can write that
   * file again.
   */
  public static List<Integer> shardsThatLostTheirWinner(RunSnapshot snapshot) {
    return IntStream.range(0, snapshot.shardStates().size())
        .filter(shard -> snapshot.facts(shard).stage() == ShardFacts.Stage.SUCCEEDED)
        .filter(_ -> !snapshot.plan().hasTarget() || snapshot.journalSummary().isMerged())
        .boxed()
        .toList();
  }

  /** Whether the run has been merged, and a file of its dataset is now missing. */
  public boolean hasLostItsDataset(RunSnapshot snapshot) throws RunnerException {
    return snapshot.state() == RunState.SUCCEEDED && !merger().isPublished();
  }

  /** Empty until the dataset is published. */
  public Optional<CollectionResult> result() throws RunnerException {
    return merger().ownResult().map(Recorded::value);
  }

  public History history(RunSnapshot snapshot) throws RunnerException {
    return history.read(snapshot);
  }

  public Loading loading(RunSnapshot snapshot) {
    Map<Integer, AttemptReadiness> byShard = new TreeMap<>();
    for (int shard : snapshot.shardsThatAre(ShardState.RUNNING)) {
      Progress progress = snapshot.facts(shard).progress();
      if (progress == null || !progress.hasAdvanced()) {
        run.records()
            .advisory(
                AttemptReadiness.FORMAT,
                RunFolder.of(ShardId.of(shard), snapshot.journalSummary().ordinal(shard))
                    .resolve(RunFolder.READINESS))
            .ifPresent(readiness -> byShard.put(shard, readiness));
      }
    }
    return Loading.of(byShard);
  }

  private Merger merger() {
    return new Merger(host, run);
  }

  public RunSnapshot readRecords() throws RunnerException {
    return new Observer(run, actor).readRecords();
  }
}
