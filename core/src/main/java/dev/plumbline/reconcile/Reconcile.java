package dev.plumbline.reconcile;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.Decision;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The next actions for a run. When there are none, it is over or has to wait. */
public final class Reconcile {
  private static final int ACCOUNTING_LAG_SECONDS = 60;

  /** How long another's unsettled entry is left to it, and a lost submission is looked for. */
  private static final int SUBMISSION_SECONDS = 120;

  private static final int MERGE_SECONDS = 3600;

  private Reconcile() {}

  /** {@code wantsWatcher} unless whoever asks will look after the run to its end. */
  public static List<Action> next(RunSnapshot snapshot, Capacity capacity, boolean wantsWatcher) {
    JournalSummary journalSummary = snapshot.journalSummary();
    List<Action> actions = new ArrayList<>();
    List<Job> useless = uselessJobs(snapshot);
    if (!useless.isEmpty()) {
      actions.add(new Action.CancelJobs(useless));
    }
    List<Action> endings = endings(snapshot);
    actions.addAll(endings);

    int number = journalSummary.journal().size() + 1;
    Optional<LoggedDecision> unsettled = journalSummary.unsettled();
    if (unsettled.isPresent()) {
      settle(snapshot, unsettled.get()).ifPresent(actions::add);
    } else if (endings.isEmpty() && !journalSummary.isPausing(snapshot.seen().time())) {
      Optional<? extends Decision> decision =
          snapshot.state() == RunState.MERGING
              ? Optional.of(new Decision.Merge())
              : Waves.next(snapshot, capacity);
      decision.ifPresent(next -> actions.add(new Action.Decide(number, next)));
    }
    if (wantsWatcher
        && !snapshot.isWatched(capacity)
        && actions.stream().allMatch(Action.CancelJobs.class::isInstance)
        && unsettled.isEmpty()
        && !snapshot.state().isOver()) {
      actions.add(new Action.Watch(snapshot.liveArrays()));
    }
    return actions;
  }

  private static List<Action> endings(RunSnapshot snapshot) {
    List<Action> actions = new ArrayList<>();
    for (int shard : snapshot.shardsThatAre(ShardState.ENDING)) {
      Decision.Try attempt = new Decision.Try(shard, snapshot.journalSummary().ordinal(shard));
      actions.add(
          snapshot.facts(shard).stage() == ShardFacts.Stage.SUCCEEDED
              ? new Action.Publish(attempt)
              : new Action.Fail(attempt, RetryPolicy.ofEnded(snapshot, shard)));
    }
    for (int shard : snapshot.shardsThatAre(ShardState.UNSEEN)) {
      if (snapshot.facts(shard).unseenUntil() == null) {
        Timestamp now =
            snapshot
                .seen()
                .time()
                .notBefore(
                    snapshot.journalSummary().submission(shard).orElseThrow().entry().createdAt());
        actions.add(
            new Action.AwaitAccounting(
                new Decision.Try(shard, snapshot.journalSummary().ordinal(shard)),
                new SchedulerObservation(
                    snapshot.job(shard).orElseThrow(),
                    now,
                    SchedulerObservation.State.ACCOUNTING_LAG,
                    now.plusSeconds(ACCOUNTING_LAG_SECONDS))));
      }
    }
    return actions;
  }

  private static Optional<Action> settle(RunSnapshot snapshot, LoggedDecision logged) {
    Observation seen = snapshot.seen();
    boolean isMerge = logged.decision() instanceof Decision.Merge;
    boolean isOverdue =
        logged
            .entry()
            .createdAt()
            .plusSeconds(isMerge ? MERGE_SECONDS : SUBMISSION_SECONDS)
            .isBefore(seen.time());
    boolean isRevoked = snapshot.journalSummary().isRevoked(logged);
    if (!(seen.isUnsettledOurs() || seen.isUnsettledOrphaned() || isOverdue || isRevoked)) {
      return Optional.empty();
    }
    String name = snapshot.names().submission(logged.number());
    Optional<Long> job =
        logged
            .job()
            .or(() ->
                snapshot.liveTasks().stream()
                    .filter(each -> each.name().equals(name) && !isRevoked)
                    .map(ObservedJob::id)
                    .findFirst());
    if (job.isPresent()) {
      return Optional.of(new Action.Adopt(logged, job.get()));
    }
    // Our own `sbatch` gave no answer, and its job may be on its way. One that comes later is
    // cancelled.
    boolean mayYetCome = seen.isUnsettledOurs() && !isMerge && !isOverdue && !isRevoked;
    return mayYetCome ? Optional.empty() : Optional.of(new Action.Abandon(logged));
  }

  private static List<Job> uselessJobs(RunSnapshot snapshot) {
    JournalSummary journalSummary = snapshot.journalSummary();
    Map<String, LoggedDecision> byName = new HashMap<>();
    journalSummary
        .journal()
        .forEach(logged -> byName.put(snapshot.names().submission(logged.number()), logged));
    Set<Job> useless = new LinkedHashSet<>();
    for (ObservedJob task : snapshot.liveTasks()) {
      LoggedDecision logged = byName.get(task.name());
      if (logged != null
          && logged.outcome() != null
          && (journalSummary.isRevoked(logged) || !logged.job().equals(Optional.of(task.id())))) {
        useless.add(new Job.Single(task.id()));
      } else if (task.state() == SchedulerObservation.State.REQUEUED) {
        useless.add(task.job());
      }
    }
    snapshot
        .watchersThatAre(SchedulerObservation.State.REQUEUED)
        .forEach(id -> useless.add(new Job.Single(id)));
    snapshot.watchersThatAre(SchedulerObservation.State.PENDING).stream()
        .skip(snapshot.state().isOver() ? 0 : 1)
        .forEach(id -> useless.add(new Job.Single(id)));
    return List.copyOf(useless);
  }
}
