package dev.plumbline.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Tally;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Outcome;
import dev.plumbline.journal.Progress;
import dev.plumbline.plan.ResolvedPlan;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A short summary of a run, however many shards it has.
 *
 * @param tally the dataset's own figures once a merge has counted them, and until then the shards'
 * @param target {@code keep.rows}, or null
 * @param rowsPerSecond the total rate of the attempts that are running now
 * @param waits why queued jobs are waiting, as the scheduler reports it
 * @param troubles one entry for each distinct failure that is the latest failure of some shard
 */
public record Status(
    RunState state,
    Map<ShardState, Integer> shards,
    Tally tally,
    long rejected,
    long records,
    @Nullable Long target,
    double rowsPerSecond,
    List<String> waits,
    List<Trouble> troubles,
    Optional<String> refusal,
    boolean isUnattended) {

  /**
   * Shards whose latest attempts have failed in the same way.
   *
   * @param example the first of these attempts; {@code failure} belongs to this attempt
   */
  public record Trouble(
      Failure failure, Decision.AttemptRef example, List<Integer> shards, boolean isFinal) {}

  public static Status of(RunSnapshot snapshot) {
    Map<ShardState, Integer> counts = new EnumMap<>(ShardState.class);
    Map<String, Trouble> troubles = new LinkedHashMap<>();
    Set<String> waits = new TreeSet<>();
    ResolvedPlan plan = snapshot.plan();

    Tally tally = Tally.NONE;
    long rejected = 0;
    double rate = 0;
    for (int shard = 0; shard < snapshot.shardStates().size(); shard++) {
      ShardState shardState = snapshot.shardStates().get(shard);
      ShardFacts facts = snapshot.facts(shard);
      counts.merge(shardState, 1, Integer::sum);
      tally = tally.plus(tally(plan, shard, shardState, facts));
      rejected += facts.rejected();
      rate +=
          shardState == ShardState.RUNNING
                  && facts.progress() != null
                  && !facts.progress().isStalled()
              ? facts.progress().rowsPerSecond()
              : 0;
      snapshot
          .observedJob(shard)
          .filter(job -> shardState == ShardState.QUEUED && !job.reason().isEmpty())
          .ifPresent(job -> waits.add(job.reason()));
      Failure failure = lastFailure(snapshot, shard);
      if (failure != null && failure.cause() != Failure.Cause.CANCELLED) {
        boolean isFinal = shardState == ShardState.FAILED;
        int ordinal =
            snapshot.journalSummary().ordinal(shard)
                - (facts.stage() == ShardFacts.Stage.OPEN && shardState != ShardState.ENDING
                    ? 1
                    : 0);
        Trouble fresh =
            new Trouble(
                failure, new Decision.AttemptRef(shard, ordinal), new ArrayList<>(), isFinal);
        troubles
            .computeIfAbsent(failure.cause() + " " + isFinal + " " + failure.message(), _ -> fresh)
            .shards
            .add(shard);
      }
    }
    for (String why : snapshot.journalSummary().shortfall().stream().toList()) {
      troubles.put(
          why,
          new Trouble(
              Failure.of(Failure.Cause.YIELD, why),
              new Decision.AttemptRef(0, snapshot.journalSummary().ordinal(0)),
              List.of(),
              true));
    }
    RunState state = snapshot.state();
    boolean isUnattended =
        !state.isOver()
            && snapshot.watchers().stream().allMatch(ObservedJob::isBlocked)
            && snapshot.liveTasks().isEmpty()
            && (snapshot.journalSummary().unsettled().isEmpty()
                || snapshot.seen().isUnsettledOrphaned());
    return new Status(
        state,
        counts,
        snapshot.journalSummary().lastCount().map(Outcome::tally).orElse(tally),
        rejected,
        plan.records().length(),
        plan.keep().rows(),
        rate,
        List.copyOf(waits),
        List.copyOf(troubles.values()),
        snapshot.journalSummary().refusal(),
        isUnattended);
  }

  private static Tally tally(ResolvedPlan plan, int shard, ShardState state, ShardFacts facts) {
    Progress progress = facts.progress();
    if (plan.keep().keepsAll() || progress == null) {
      long rows =
          state.hasRows() && plan.keep().keepsAll()
              ? plan.shards().get(shard).recordRange().length() - facts.rejected()
              : facts.rows(plan.resumes());
      return new Tally(rows, Map.of(), 0, 0);
    }
    boolean isLost =
        !plan.resumes() && facts.stage() == ShardFacts.Stage.FAILED && facts.writtenRows() == 0;
    return isLost ? Tally.NONE : new Tally(progress.rows(), progress.filtered(), 0, 0);
  }

  /** A shard may make a few more than its part of the target, which the merge leaves out. */
  public long rows() {
    return Math.min(tally.rows(), requireNonNullElse(target, records));
  }

  /** How much of the work is done, from 0 to 1. */
  public double share() {
    return target != null
        ? (double) rows() / target
        : (double) (rows() + tally.filteredRecords() + rejected) / records;
  }

  /** The remaining time at the current rate and yield, or empty if the rate is zero. */
  public OptionalLong secondsLeft() {
    long filtered = tally.filteredRecords();
    double left =
        target != null
            ? (double) (target - rows())
            : (records - rejected - rows() - filtered)
                * (filtered == 0 ? 1 : (double) rows() / (rows() + filtered));
    return rowsPerSecond > 0
        ? OptionalLong.of((long) Math.ceil(left / rowsPerSecond))
        : OptionalLong.empty();
  }

  private static @Nullable Failure lastFailure(RunSnapshot snapshot, int shard) {
    ShardFacts facts = snapshot.facts(shard);
    if (facts.stage() == ShardFacts.Stage.OPEN
        && snapshot.shardStates().get(shard) == ShardState.ENDING) {
      return RetryPolicy.ofEnded(snapshot, shard);
    }
    return facts.failures().isEmpty() ? null : facts.failures().getLast();
  }
}
