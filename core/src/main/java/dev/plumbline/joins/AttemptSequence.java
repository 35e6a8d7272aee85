package dev.plumbline.joins;

import dev.plumbline.contracts.AttemptId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.state.ShardWinner;
import java.util.List;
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
      // An ordinal that cannot be followed has been reported already.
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
