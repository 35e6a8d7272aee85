package dev.plumbline.reconcile;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A run's records, combined with what the scheduler reports. */
public final class RunSnapshot {
  private final ResolvedPlan plan;
  private final JobNames names;
  private final JournalSummary journalSummary;
  private final List<ShardFacts> facts;
  private final Observation seen;
  private final Map<Named, ObservedJob> observedJobs = new HashMap<>();
  private final boolean hasWinner;
  private final List<ShardState> shardStates;

  /** The name is part of the key because an older job may have the same id. */
  private record Named(String name, Job job) {}

  public RunSnapshot(
      ResolvedPlan plan,
      JobNames names,
      JournalSummary journalSummary,
      List<ShardFacts> facts,
      Observation seen) {
    this.plan = plan;
    this.names = names;
    this.journalSummary = journalSummary;
    this.facts = facts;
    this.seen = seen;
    seen.jobs().forEach(each -> observedJobs.put(new Named(each.name(), each.job()), each));
    this.hasWinner =
        facts.stream()
            .anyMatch(each ->
                each.stage() == ShardFacts.Stage.WON || each.stage() == ShardFacts.Stage.SUCCEEDED);
    this.shardStates = IntStream.range(0, facts.size()).mapToObj(this::computeState).toList();
  }

  public ResolvedPlan plan() {
    return plan;
  }

  public JournalSummary journalSummary() {
    return journalSummary;
  }

  public Observation seen() {
    return seen;
  }

  JobNames names() {
    return names;
  }

  public ShardFacts facts(int shard) {
    return facts.get(shard);
  }

  public List<ShardState> shardStates() {
    return shardStates;
  }

  public List<Integer> shardsThatAre(ShardState shardState) {
    return IntStream.range(0, shardStates.size())
        .filter(shard -> shardStates.get(shard) == shardState)
        .boxed()
        .toList();
  }

  /** The job of the shard's latest attempt. */
  public Optional<Job.ArrayTask> job(int shard) {
    return journalSummary
        .submission(shard)
        .flatMap(LoggedDecision::job)
        .map(id -> new Job.ArrayTask(id, plan.arrayTaskOf(shard)));
  }

  Optional<ObservedJob> observedJob(int shard) {
    return job(shard)
        .map(job ->
            observedJobs.get(
                new Named(
                    names.submission(journalSummary.submission(shard).orElseThrow().number()),
                    job)));
  }

  /** The tasks that are in the queue, not including watchers. */
  public List<ObservedJob> liveTasks() {
    return seen.jobs().stream()
        .filter(each -> each.isLive() && !each.name().equals(names.watcher()))
        .toList();
  }

  public List<Long> liveArrays() {
    return liveTasks().stream().map(ObservedJob::id).distinct().sorted().toList();
  }

  List<ObservedJob> watchers() {
    return seen.jobs().stream()
        .filter(each -> each.isLive() && each.name().equals(names.watcher()))
        .sorted(Comparator.comparingLong(ObservedJob::id))
        .toList();
  }

  public List<Long> watchersThatAre(SchedulerObservation.State state) {
    return watchers().stream().filter(each -> each.state() == state).map(ObservedJob::id).toList();
  }

  /**
   * If the scheduler has a queue, only a pending watcher counts. A running watcher may be about to
   * end; otherwise it would have a successor in the queue.
   */
  public boolean isWatched(Capacity capacity) {
    return watchers().stream()
        .anyMatch(each -> !capacity.queues() || each.state() == SchedulerObservation.State.PENDING);
  }

  /** Slurm's reason for a watcher that is still queued. */
  public Optional<String> watcherWait() {
    return watchers().stream()
        .filter(
            each -> each.state() == SchedulerObservation.State.PENDING && !each.reason().isEmpty())
        .map(ObservedJob::reason)
        .findFirst();
  }

  /** Slurm's reason, if a watcher waits for something that waiting does not change. */
  public Optional<String> blockedWatcher() {
    return watchers().stream().filter(ObservedJob::isBlocked).map(ObservedJob::reason).findFirst();
  }

  public RunState state() {
    if (journalSummary.isMerged()) {
      return RunState.SUCCEEDED;
    }
    boolean isWon = shardStates.stream().allMatch(ShardState::hasRows);
    boolean isBusy =
        journalSummary.unsettled().isPresent()
            || shardStates.stream().anyMatch(ShardState::isUnderway);
    if (!isBusy
        && (journalSummary.isCancelled()
            || (shardStates.contains(ShardState.CANCELLED)
                && !shardStates.contains(ShardState.WAITING)))) {
      return RunState.CANCELLED;
    }
    if (!isBusy
        && (journalSummary.refusal().isPresent()
            || journalSummary.shortfall().isPresent()
            || !(isWon || shardStates.contains(ShardState.WAITING)))) {
      return RunState.FAILED;
    }
    if (isWon) {
      return RunState.MERGING;
    }
    return shardStates.stream()
            .allMatch(each -> each == ShardState.QUEUED || each == ShardState.WAITING)
        ? RunState.QUEUED
        : RunState.RUNNING;
  }

  private ShardState computeState(int shard) {
    ShardFacts known = facts.get(shard);
    return switch (known.stage()) {
      case WON -> ShardState.WON;
      case SUCCEEDED -> known.failures().isEmpty() ? succeeded(shard) : ShardState.FAILED;
      case OPEN -> open(shard);
      case UNTRIED, FAILED ->
          journalSummary.isHalted(shard)
              ? ShardState.CANCELLED
              : RetryPolicy.allowsAnother(plan, journalSummary, shard, known, hasWinner)
                  ? ShardState.WAITING
                  : ShardState.FAILED;
    };
  }

  private ShardState succeeded(int shard) {
    if (journalSummary.awaitsTopUp(shard)) {
      return journalSummary.isHalted(shard) ? ShardState.CANCELLED : ShardState.WAITING;
    }
    return plan.hasTarget() && !journalSummary.isMerged() ? ShardState.FINISHED : ShardState.ENDING;
  }

  private ShardState open(int shard) {
    LoggedDecision submission = journalSummary.submission(shard).orElseThrow();
    if (!submission.isReleased()) {
      return ShardState.QUEUED;
    }
    if (journalSummary.isRevoked(submission)) {
      return ShardState.ENDING;
    }
    ObservedJob job = observedJob(shard).orElse(null);
    if (job == null) {
      Timestamp until = facts.get(shard).unseenUntil();
      return !seen.hasHistory() || (until != null && until.isBefore(seen.time()))
          ? ShardState.ENDING
          : ShardState.UNSEEN;
    }
    return switch (job.state()) {
      case PENDING -> ShardState.QUEUED;
      case RUNNING -> ShardState.RUNNING;
      default -> ShardState.ENDING;
    };
  }
}
