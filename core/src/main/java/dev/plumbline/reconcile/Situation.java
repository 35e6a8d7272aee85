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

/** A run's records and its scheduler's word, put together. */
public final class Situation {
  private final ResolvedPlan plan;
  private final JobNames names;
  private final Ledger ledger;
  private final List<ShardFacts> facts;
  private final Observation seen;
  private final Map<Named, Sighting> sightings = new HashMap<>();
  private final boolean hasWinner;
  private final List<Standing> standings;

  /** A job id alone may be that of an older job. */
  private record Named(String name, Job job) {}

  public Situation(
      ResolvedPlan plan, JobNames names, Ledger ledger, List<ShardFacts> facts, Observation seen) {
    this.plan = plan;
    this.names = names;
    this.ledger = ledger;
    this.facts = facts;
    this.seen = seen;
    seen.jobs().forEach(each -> sightings.put(new Named(each.name(), each.job()), each));
    this.hasWinner = facts.stream().anyMatch(each -> each.stage() == ShardFacts.Stage.WON);
    this.standings = IntStream.range(0, facts.size()).mapToObj(this::judge).toList();
  }

  public ResolvedPlan plan() {
    return plan;
  }

  public Ledger ledger() {
    return ledger;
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

  public List<Standing> standings() {
    return standings;
  }

  public List<Integer> shardsThatAre(Standing standing) {
    return IntStream.range(0, standings.size())
        .filter(shard -> standings.get(shard) == standing)
        .boxed()
        .toList();
  }

  /** The job of the shard's latest attempt. */
  public Optional<Job.ArrayTask> job(int shard) {
    return ledger
        .submission(shard)
        .flatMap(Logged::job)
        .map(id -> new Job.ArrayTask(id, plan.arrayTaskOf(shard)));
  }

  Optional<Sighting> sighting(int shard) {
    return job(shard)
        .map(job ->
            sightings.get(
                new Named(names.submission(ledger.submission(shard).orElseThrow().number()), job)));
  }

  /** The tasks that have a place in the queue, watchers aside. */
  public List<Sighting> liveTasks() {
    return seen.jobs().stream()
        .filter(each -> each.isLive() && !each.name().equals(names.watcher()))
        .toList();
  }

  public List<Long> liveArrays() {
    return liveTasks().stream().map(Sighting::id).distinct().sorted().toList();
  }

  List<Sighting> watchers() {
    return seen.jobs().stream()
        .filter(each -> each.isLive() && each.name().equals(names.watcher()))
        .sorted(Comparator.comparingLong(Sighting::id))
        .toList();
  }

  public List<Long> watchersThatAre(SchedulerObservation.State state) {
    return watchers().stream().filter(each -> each.state() == state).map(Sighting::id).toList();
  }

  /**
   * A running one in a queue may be about to end, and would have a successor there if it were not.
   */
  public boolean isWatched(Capacity capacity) {
    return watchers().stream()
        .anyMatch(each -> !capacity.queues() || each.state() == SchedulerObservation.State.PENDING);
  }

  public RunState state() {
    if (ledger.isMerged()) {
      return RunState.SUCCEEDED;
    }
    boolean isWon = standings.stream().allMatch(Standing.WON::equals);
    boolean isBusy =
        ledger.unsettled().isPresent() || standings.stream().anyMatch(Standing::isUnderway);
    if (!isBusy
        && (ledger.isCancelled()
            || (standings.contains(Standing.CANCELLED) && !standings.contains(Standing.WAITING)))) {
      return RunState.CANCELLED;
    }
    if (!isBusy
        && (ledger.refusal().isPresent() || !(isWon || standings.contains(Standing.WAITING)))) {
      return RunState.FAILED;
    }
    if (isWon) {
      return RunState.MERGING;
    }
    return standings.stream().allMatch(each -> each == Standing.QUEUED || each == Standing.WAITING)
        ? RunState.QUEUED
        : RunState.RUNNING;
  }

  private Standing judge(int shard) {
    ShardFacts known = facts.get(shard);
    return switch (known.stage()) {
      case WON -> Standing.WON;
      case SUCCEEDED -> known.failures().isEmpty() ? Standing.ENDING : Standing.FAILED;
      case OPEN -> open(shard);
      case UNTRIED, FAILED ->
          ledger.isHalted(shard)
              ? Standing.CANCELLED
              : RetryPolicy.allowsAnother(plan, ledger, shard, known, hasWinner)
                  ? Standing.WAITING
                  : Standing.FAILED;
    };
  }

  private Standing open(int shard) {
    Logged submission = ledger.submission(shard).orElseThrow();
    if (!submission.isReleased()) {
      return Standing.QUEUED;
    }
    if (ledger.isRevoked(submission)) {
      return Standing.ENDING;
    }
    Sighting job = sighting(shard).orElse(null);
    if (job == null) {
      Timestamp until = facts.get(shard).unseenUntil();
      return !seen.hasHistory() || (until != null && until.isBefore(seen.time()))
          ? Standing.ENDING
          : Standing.UNSEEN;
    }
    return switch (job.state()) {
      case PENDING -> Standing.QUEUED;
      case RUNNING -> Standing.RUNNING;
      default -> Standing.ENDING;
    };
  }
}
