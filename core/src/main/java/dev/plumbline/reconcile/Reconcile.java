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

/** Computes the next actions for a run. If there are none, the run is over or has to wait. */
public final class Reconcile {
  private static final int ACCOUNTING_LAG_SECONDS = 60;

  /**
   * How long to leave an unsettled entry to the process that wrote it, and how long to search for
   * the job of a lost submission.
   */
  private static final int SUBMISSION_SECONDS = 120;

  private static final int MERGE_SECONDS = 3600;

  private Reconcile() {}

  /** {@code wantsWatcher} is true unless the caller manages the run until the run ends. */
  public static List<Action> next(RunSnapshot snapshot, Capacity capacity, boolean wantsWatcher) {
    JournalSummary journalSummary = snapshot.journalSummary();
    List<Action> actions = new ArrayList<>();
    List<Job> unneeded = unneededJobs(snapshot);
    if (!unneeded.isEmpty()) {
      actions.add(new Action.CancelJobs(unneeded));
    }
    List<Action> actionsForEndedJobs = actionsForEndedJobs(snapshot);
    actions.addAll(actionsForEndedJobs);

    int number = journalSummary.journal().size() + 1;
    Optional<LoggedDecision> unsettled = journalSummary.unsettled();
    if (unsettled.isPresent()) {
      settle(snapshot, unsettled.get()).ifPresent(actions::add);
    } else if (actionsForEndedJobs.isEmpty() && !journalSummary.isPausing(snapshot.seen().time())) {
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

  private static List<Action> actionsForEndedJobs(RunSnapshot snapshot) {
    List<Action> actions = new ArrayList<>();
    for (int shard : snapshot.shardsThatAre(ShardState.ENDING)) {
      Decision.AttemptRef attempt =
          new Decision.AttemptRef(shard, snapshot.journalSummary().ordinal(shard));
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
                new Decision.AttemptRef(shard, snapshot.journalSummary().ordinal(shard)),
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
    // Our own `sbatch` call gave no answer, so its job may still appear. A job that appears after
    // the timeout is cancelled.
    boolean jobMayStillAppear = seen.isUnsettledOurs() && !isMerge && !isOverdue && !isRevoked;
    return jobMayStillAppear ? Optional.empty() : Optional.of(new Action.Abandon(logged));
  }

  private static List<Job> unneededJobs(RunSnapshot snapshot) {
    JournalSummary journalSummary = snapshot.journalSummary();
    Map<String, LoggedDecision> byName = new HashMap<>();
    journalSummary
        .journal()
        .forEach(logged -> byName.put(snapshot.names().submission(logged.number()), logged));
    Set<Job> unneeded = new LinkedHashSet<>();
    for (ObservedJob task : snapshot.liveTasks()) {
      LoggedDecision logged = byName.get(task.name());
      if (logged != null
          && logged.outcome() != null
          && (journalSummary.isRevoked(logged) || !logged.job().equals(Optional.of(task.id())))) {
        unneeded.add(new Job.Single(task.id()));
      } else if (task.state() == SchedulerObservation.State.REQUEUED) {
        unneeded.add(task.job());
      }
    }
    snapshot
        .watchersThatAre(SchedulerObservation.State.REQUEUED)
        .forEach(id -> unneeded.add(new Job.Single(id)));
    snapshot.watchersThatAre(SchedulerObservation.State.PENDING).stream()
        .skip(snapshot.state().isOver() ? 0 : 1)
        .forEach(id -> unneeded.add(new Job.Single(id)));
    return List.copyOf(unneeded);
  }
}
