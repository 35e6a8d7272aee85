package dev.plumbline.joins;

import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.state.ShardWinner;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The rules of a shard's attempts taken together. */
final class AttemptSequence {
  private AttemptSequence() {}

  static void sameShard(
      StoredPlan plan,
      ShardManifest shard,
      Recorded<AttemptManifest> attempt,
      Disagreements found) {
    AttemptKey key = attempt.value().key();
    PlanRules.runId(plan, key.runId(), found.about(attempt));
    found
        .about(attempt)
        .equal(Code.ATTEMPT_SEQUENCE, "shard_id", key.shardId(), "the shard", shard.shardId());
  }

  /** Ordinals count from 1 without a gap, and no attempt is older than its shard. */
  static void sequence(
      @Nullable ShardManifest shard,
      List<Recorded<AttemptManifest>> attempts,
      Disagreements found) {
    long previous = 0;
    for (Recorded<AttemptManifest> recorded : attempts) {
      AttemptManifest attempt = recorded.value();
      Disagreements.About record = found.about(recorded);
      // The maximum ordinal has no successor, and has been reported already.
      if (previous < Long.MAX_VALUE) {
        record.require(
            attempt.attemptOrdinal() - 1 == previous,
            Code.ATTEMPT_SEQUENCE,
            "attempt_ordinal",
            attempt.attemptOrdinal(),
            "{}: the shard has no {} before it",
            previous + 1,
            AttemptId.of(previous + 1));
      }
      if (shard != null) {
        record.notBefore(
            Code.ATTEMPT_SEQUENCE,
            "created_at",
            attempt.createdAt(),
            "its shard was created",
            shard.createdAt());
      }
      previous = attempt.attemptOrdinal();
    }
  }

  /** A retry follows only an attempt that has ended. */
  static void ended(List<Recorded<AttemptManifest>> attempts, Disagreements found) {
    for (int i = 1; i < attempts.size(); i++) {
      AttemptManifest.State state = attempts.get(i - 1).value().state();
      found
          .about(attempts.get(i - 1))
          .require(
              state.isFinal(),
              Code.ATTEMPT_SEQUENCE,
              "state",
              state,
              "succeeded or failed, since {} follows it",
              attempts.get(i).value().key().attemptId());
    }
  }

  /**
   * A winner's proof skips this check, so that a wrong clock cannot cause valid rows to be lost.
   */
  static void createdInOrder(List<Recorded<AttemptManifest>> attempts, Disagreements found) {
    for (int i = 1; i < attempts.size(); i++) {
      AttemptManifest earlier = attempts.get(i - 1).value();
      found
          .about(attempts.get(i))
          .notBefore(
              Code.ATTEMPT_SEQUENCE,
              "created_at",
              attempts.get(i).value().createdAt(),
              earlier.key().attemptId() + " was created",
              earlier.createdAt());
    }
  }

  /**
   * Checks an attempt against the other attempt records of its shard, and returns the highest
   * ordinal. The other records may be in any order. They may include the attempt's own record, and
   * both a verdict and the record that the verdict ends.
   */
  static long among(
      StoredPlan plan,
      Recorded<AttemptManifest> attempt,
      List<Recorded<AttemptManifest>> others,
      Disagreements found) {
    SortedMap<Long, Recorded<AttemptManifest>> byOrdinal =
        new TreeMap<>(Map.of(attempt.value().attemptOrdinal(), attempt));
    for (Recorded<AttemptManifest> other : others) {
      ShardId shard = attempt.value().key().shardId();
      if (!other.value().key().shardId().equals(shard)) {
        found
            .about(other)
            .equal(
                Code.ATTEMPT_SEQUENCE,
                "shard_id",
                other.value().key().shardId(),
                "the joined attempt",
                shard);
        continue;
      }
      Recorded<AttemptManifest> sameOrdinal =
          byOrdinal.putIfAbsent(other.value().attemptOrdinal(), other);
      if (sameOrdinal != null && sameOrdinal.value().equals(other.value())) {
        continue;
      }
      AttemptJoin.inAnyState(plan, other, found);

      if (sameOrdinal != null && other.value().state().isFinal()) {
        found
            .about(other)
            .require(
                !sameOrdinal.value().state().isFinal(),
                Code.ATTEMPT_SEQUENCE,
                "attempt_ordinal",
                other.value().attemptOrdinal(),
                "unique: another final record has the same ordinal");
        byOrdinal.put(other.value().attemptOrdinal(), other);
      }
    }
    List<Recorded<AttemptManifest>> attempts = List.copyOf(byOrdinal.values());
    sequence(null, attempts, found);
    ended(attempts, found);
    createdInOrder(attempts, found);
    return byOrdinal.lastKey();
  }

  static void latest(long highestOrdinal, Recorded<ShardWinner> winner, Disagreements found) {
    found
        .about(winner)
        .equal(
            Code.WINNER_LATEST,
            "attempt_ordinal",
            winner.value().attemptOrdinal(),
            "the shard's latest attempt",
            highestOrdinal);
  }
}
