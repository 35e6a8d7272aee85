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
  public static List<Action> next(Situation situation, Capacity capacity, boolean wantsWatcher) {
    Ledger ledger = situation.ledger();
    List<Action> actions = new ArrayList<>();
    List<Job> useless = uselessJobs(situation);
    if (!useless.isEmpty()) {
      actions.add(new Action.CancelJobs(useless));
    }
    List<Action> endings = endings(situation);
    actions.addAll(endings);

    int number = ledger.journal().size() + 1;
    Optional<Logged> unsettled = ledger.unsettled();
    if (unsettled.isPresent()) {
      settle(situation, unsettled.get()).ifPresent(actions::add);
    } else if (endings.isEmpty() && !ledger.isPausing(situation.seen().time())) {
      Optional<? extends Decision> decision =
          situation.state() == RunState.MERGING
              ? Optional.of(new Decision.Merge())
              : Waves.next(situation, capacity);
      decision.ifPresent(next -> actions.add(new Action.Decide(number, next)));
    }
    if (wantsWatcher
        && !situation.isWatched(capacity)
        && actions.stream().allMatch(Action.CancelJobs.class::isInstance)
        && unsettled.isEmpty()
        && !situation.state().isOver()) {
      actions.add(new Action.Watch(situation.liveArrays()));
    }
    return actions;
  }

  private static List<Action> endings(Situation situation) {
    List<Action> actions = new ArrayList<>();
    for (int shard : situation.shardsThatAre(Standing.ENDING)) {
      Decision.Try attempt = new Decision.Try(shard, situation.ledger().ordinal(shard));
      actions.add(
          situation.facts(shard).stage() == ShardFacts.Stage.SUCCEEDED
              ? new Action.Publish(attempt)
              : new Action.Fail(attempt, RetryPolicy.ofEnded(situation, shard)));
    }
    for (int shard : situation.shardsThatAre(Standing.UNSEEN)) {
      if (situation.facts(shard).unseenUntil() == null) {
        Timestamp now =
            situation
                .seen()
                .time()
                .notBefore(situation.ledger().submission(shard).orElseThrow().entry().createdAt());
        actions.add(
            new Action.AwaitAccounting(
                new Decision.Try(shard, situation.ledger().ordinal(shard)),
                new SchedulerObservation(
                    situation.job(shard).orElseThrow(),
                    now,
                    SchedulerObservation.State.ACCOUNTING_LAG,
                    now.plusSeconds(ACCOUNTING_LAG_SECONDS))));
      }
    }
    return actions;
  }

  private static Optional<Action> settle(Situation situation, Logged logged) {
    Observation seen = situation.seen();
    boolean isMerge = logged.decision() instanceof Decision.Merge;
    boolean isOverdue =
        logged
            .entry()
            .createdAt()
            .plusSeconds(isMerge ? MERGE_SECONDS : SUBMISSION_SECONDS)
            .isBefore(seen.time());
    boolean isRevoked = situation.ledger().isRevoked(logged);
    if (!(seen.isUnsettledOurs() || seen.isUnsettledOrphaned() || isOverdue || isRevoked)) {
      return Optional.empty();
    }
    String name = situation.names().submission(logged.number());
    Optional<Long> job =
        logged
            .job()
            .or(() ->
                situation.liveTasks().stream()
                    .filter(each -> each.name().equals(name) && !isRevoked)
                    .map(Sighting::id)
                    .findFirst());
    if (job.isPresent()) {
      return Optional.of(new Action.Adopt(logged, job.get()));
    }
    // Our own `sbatch` gave no answer, and its job may be on its way. One that comes later is
    // cancelled.
    boolean mayYetCome = seen.isUnsettledOurs() && !isMerge && !isOverdue && !isRevoked;
    return mayYetCome ? Optional.empty() : Optional.of(new Action.Abandon(logged));
  }

  private static List<Job> uselessJobs(Situation situation) {
    Ledger ledger = situation.ledger();
    Map<String, Logged> byName = new HashMap<>();
    ledger
        .journal()
        .forEach(logged -> byName.put(situation.names().submission(logged.number()), logged));
    Set<Job> useless = new LinkedHashSet<>();
    for (Sighting task : situation.liveTasks()) {
      Logged logged = byName.get(task.name());
      if (logged != null
          && logged.outcome() != null
          && (ledger.isRevoked(logged) || !logged.job().equals(Optional.of(task.id())))) {
        useless.add(new Job.Single(task.id()));
      } else if (task.state() == SchedulerObservation.State.REQUEUED) {
        useless.add(task.job());
      }
    }
    situation
        .watchersThatAre(SchedulerObservation.State.REQUEUED)
        .forEach(id -> useless.add(new Job.Single(id)));
    situation.watchersThatAre(SchedulerObservation.State.PENDING).stream()
        .skip(situation.state().isOver() ? 0 : 1)
        .forEach(id -> useless.add(new Job.Single(id)));
    return List.copyOf(useless);
  }
}
