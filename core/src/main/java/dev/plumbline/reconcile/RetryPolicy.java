package dev.plumbline.reconcile;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.state.SchedulerObservation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Decides which failures get another attempt, and which nodes to avoid. */
public final class RetryPolicy {
  /**
   * If this many of the first shards fail in the same way, the other shards fail without starting.
   */
  public static final int FIRST_SHARDS = 2;

  private static final int BAD_NODE_THRESHOLD = 2;
  private static final int MAX_AVOIDED_NODES = 8;

  private RetryPolicy() {}

  /** How long before its time limit a job stops, so that it has time to record its results. */
  public static long secondsToShutDown(long limit) {
    return Math.min(60, limit / 6);
  }

  /**
   * If the run {@code hasWinner}, its jobs are known to be able to start. A job that then fails to
   * start is assumed to be on a bad node.
   */
  static boolean allowsAnother(
      ResolvedPlan plan,
      JournalSummary journalSummary,
      int shard,
      ShardFacts facts,
      boolean hasWinner) {
    if (journalSummary.ordinal(shard) == journalSummary.attemptsBeforeRetry(shard)) {
      return true;
    }
    Failure.Cause cause = facts.failures().getLast().cause();
    return (!cause.wouldFailAgain() || (hasWinner && cause.isStartFailure()))
        && facts.failures().stream().filter(failure -> !isExemptFromLimit(plan, failure)).count()
            < plan.maxAttempts();
  }

  /**
   * Whether the attempt is exempt from the attempt limit. An attempt is not wasted if the next
   * attempt keeps its rows.
   */
  private static boolean isExemptFromLimit(ResolvedPlan plan, Failure failure) {

    return failure.cause() == Failure.Cause.CANCELLED
        || (failure.cause().cutsShort() && failure.progressed() && plan.resumes());
  }

  /** The failure that a starting shard should expect, given the failures of the first shards. */
  public static Optional<Failure> expectedFailure(List<Failure> ofFirstShards) {
    boolean areAlike =
        ofFirstShards.size() == FIRST_SHARDS
            && ofFirstShards.stream()
                .allMatch(each ->
                    each.cause().wouldFailAgain()
                        && (!each.progressed() || each.cause() == Failure.Cause.YIELD)
                        && each.cause() == ofFirstShards.getFirst().cause());
    return areAlike
        ? Optional.of(
            Failure.of(
                Failure.Cause.SKIPPED,
                "not started, since the first shards failed in the same way: "
                    + ofFirstShards.getFirst().message()))
        : Optional.empty();
  }

  static List<String> nodesToAvoid(RunSnapshot snapshot) {
    Map<String, Integer> counts = new TreeMap<>();
    // Keep the nodes that were avoided earlier: a shard's failures are no longer read once the
    // shard has a winner.
    for (LoggedDecision logged : snapshot.journalSummary().recent()) {
      if (logged.decision() instanceof Decision.Submit submit && logged.job().isPresent()) {
        submit.avoid().forEach(node -> counts.put(node, BAD_NODE_THRESHOLD));
      }
    }
    for (int shard = 0; shard < snapshot.shardStates().size(); shard++) {
      for (Failure failure : snapshot.facts(shard).failures()) {
        if (failure.cause().pointsToNode()
            && failure.node() != null
            && Identifier.FORMAT.accepts(failure.node())) {
          counts.merge(failure.node(), 1, Integer::sum);
        }
      }
    }
    return counts.entrySet().stream()
        .filter(each -> each.getValue() >= BAD_NODE_THRESHOLD)
        .map(Map.Entry::getKey)
        .limit(MAX_AVOIDED_NODES)
        .toList();
  }

  /** For an attempt whose job has ended without a verdict. */
  static Failure ofEnded(RunSnapshot snapshot, int shard) {
    ObservedJob job = snapshot.observedJob(shard).orElse(null);
    Progress progress = snapshot.facts(shard).progress();
    Failure failure =
        snapshot
                .journalSummary()
                .isRevoked(snapshot.journalSummary().submission(shard).orElseThrow())
            ? Failure.of(Failure.Cause.CANCELLED, "the run was cancelled")
            : job == null
                ? Failure.of(Failure.Cause.LOST, "the scheduler no longer knows the job")
                : ofState(job.state());
    return failure.on(
        job == null ? null : job.node(), progress != null && progress.counts(failure.cause()));
  }

  private static Failure ofState(SchedulerObservation.State state) {
    return switch (state) {
      case TIMED_OUT -> Failure.of(Failure.Cause.TIME_LIMIT, "the job reached its time limit");
      case NODE_FAILED -> Failure.of(Failure.Cause.NODE_FAILURE, "the job's node failed");
      case PREEMPTED -> Failure.of(Failure.Cause.PREEMPTED, "the job was preempted");
      case REQUEUED -> Failure.of(Failure.Cause.REQUEUED, "Slurm put the job back in the queue");
      case OUT_OF_MEMORY -> Failure.of(Failure.Cause.OUT_OF_MEMORY, "the job ran out of memory");
      case CANCELLED ->
          Failure.of(Failure.Cause.KILLED, "the job was cancelled, and not by `plumb cancel`");
      default -> Failure.of(Failure.Cause.KILLED, "the job ended without saying why");
    };
  }
}
