package dev.plumbline.reconcile;

import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Failure;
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
 * @param rowsPerSecond the total rate of the attempts that are running now
 * @param waits why queued jobs are waiting, as the scheduler reports it
 * @param troubles one entry for each distinct failure that is the latest failure of some shard
 */
public record Status(
    RunState state,
    Map<ShardState, Integer> shards,
    long rows,
    long rejected,
    long records,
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
    boolean resumes = plan.resumes();
    long rows = 0;
    long rejected = 0;
    double rate = 0;
    for (int shard = 0; shard < snapshot.shardStates().size(); shard++) {
      ShardState shardState = snapshot.shardStates().get(shard);
      ShardFacts facts = snapshot.facts(shard);
      counts.merge(shardState, 1, Integer::sum);
      if (shardState == ShardState.WON) {
        rows += plan.shards().get(shard).recordRange().length() - facts.rejected();
        rejected += facts.rejected();
      } else {
        rows += facts.rows(resumes);
        rate +=
            shardState == ShardState.RUNNING
                    && facts.progress() != null
                    && !facts.progress().isStalled()
                ? facts.progress().rowsPerSecond()
                : 0;
      }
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
        rows,
        rejected,
        plan.invocation().authored().numRecords(),
        rate,
        List.copyOf(waits),
        List.copyOf(troubles.values()),
        snapshot.journalSummary().refusal(),
        isUnattended);
  }

  /** The remaining time at the current rate, or empty if the rate is zero. */
  public OptionalLong secondsLeft() {
    return rowsPerSecond > 0
        ? OptionalLong.of((long) Math.ceil((records - rejected - rows) / rowsPerSecond))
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
