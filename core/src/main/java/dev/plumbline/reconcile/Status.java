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
 * A run in a few figures, however many shards it has.
 *
 * @param rowsPerSecond of the attempts that are running now
 * @param waits why queued jobs wait, in the scheduler's words
 * @param troubles one for each failure that has the last word on some shard
 */
public record Status(
    RunState state,
    Map<Standing, Integer> shards,
    long rows,
    long rejected,
    long records,
    double rowsPerSecond,
    List<String> waits,
    List<Trouble> troubles,
    Optional<String> refusal,
    boolean isUnattended) {

  /**
   * Shards whose latest attempts have failed alike.
   *
   * @param example the first of those attempts, which {@code failure} is of
   */
  public record Trouble(
      Failure failure, Decision.Try example, List<Integer> shards, boolean isFinal) {}

  public static Status of(Situation situation) {
    Map<Standing, Integer> counts = new EnumMap<>(Standing.class);
    Map<String, Trouble> troubles = new LinkedHashMap<>();
    Set<String> waits = new TreeSet<>();
    ResolvedPlan plan = situation.plan();
    boolean resumes = plan.resumes();
    long rows = 0;
    long rejected = 0;
    double rate = 0;
    for (int shard = 0; shard < situation.standings().size(); shard++) {
      Standing standing = situation.standings().get(shard);
      ShardFacts facts = situation.facts(shard);
      counts.merge(standing, 1, Integer::sum);
      if (standing == Standing.WON) {
        rows += plan.shards().get(shard).recordRange().length() - facts.rejected();
        rejected += facts.rejected();
      } else {
        rows += facts.rows(resumes);
        rate +=
            standing == Standing.RUNNING && facts.progress() != null
                ? facts.progress().rowsPerSecond()
                : 0;
      }
      situation
          .sighting(shard)
          .filter(job -> standing == Standing.QUEUED && !job.reason().isEmpty())
          .ifPresent(job -> waits.add(job.reason()));
      Failure failure = lastFailure(situation, shard);
      if (failure != null && failure.cause() != Failure.Cause.CANCELLED) {
        boolean isFinal = standing == Standing.FAILED;
        int ordinal =
            situation.ledger().ordinal(shard)
                - (facts.stage() == ShardFacts.Stage.OPEN && standing != Standing.ENDING ? 1 : 0);
        Trouble fresh =
            new Trouble(failure, new Decision.Try(shard, ordinal), new ArrayList<>(), isFinal);
        troubles
            .computeIfAbsent(failure.cause() + " " + isFinal + " " + failure.message(), _ -> fresh)
            .shards
            .add(shard);
      }
    }
    RunState state = situation.state();
    boolean isUnattended =
        !state.isOver()
            && situation.watchers().isEmpty()
            && situation.liveTasks().isEmpty()
            && (situation.ledger().unsettled().isEmpty() || situation.seen().isUnsettledOrphaned());
    return new Status(
        state,
        counts,
        rows,
        rejected,
        plan.invocation().authored().numRecords(),
        rate,
        List.copyOf(waits),
        List.copyOf(troubles.values()),
        situation.ledger().refusal(),
        isUnattended);
  }

  /** At the present rate, if there is one. */
  public OptionalLong secondsLeft() {
    return rowsPerSecond > 0
        ? OptionalLong.of((long) Math.ceil((records - rejected - rows) / rowsPerSecond))
        : OptionalLong.empty();
  }

  private static @Nullable Failure lastFailure(Situation situation, int shard) {
    ShardFacts facts = situation.facts(shard);
    if (facts.stage() == ShardFacts.Stage.OPEN
        && situation.standings().get(shard) == Standing.ENDING) {
      return RetryPolicy.ofEnded(situation, shard);
    }
    return facts.failures().isEmpty() ? null : facts.failures().getLast();
  }
}
