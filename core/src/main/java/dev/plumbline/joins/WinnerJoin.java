package dev.plumbline.joins;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.Disagreements;
import dev.plumbline.state.FileFacts;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.ShardManifest;
import dev.plumbline.state.ShardWinner;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Checks that a winner is based on a complete result of the attempt that it names. A partial result
 * cannot win.
 */
public final class WinnerJoin {
  private WinnerJoin() {}

  /**
   * Checks only the chain's records. That is not enough to publish or merge: see {@link #verify}.
   */
  public static Result<ShardWinner> join(StoredPlan plan, Chain chain) {
    Disagreements found = new Disagreements();
    records(plan, chain, found);
    return found.result(chain.winner()::value);
  }

  /** Also checks that no other attempt of the shard has superseded the winner's attempt. */
  public static Result<ShardWinner> join(
      StoredPlan plan, Chain chain, List<Recorded<AttemptManifest>> others) {
    Disagreements found = new Disagreements();
    records(plan, chain, found);
    AttemptSequence.latest(
        AttemptSequence.among(plan, chain.attempt(), others, found), chain.winner(), found);
    return found.result(chain.winner()::value);
  }

  /**
   * Runs the join and all other checks of a valid winner: its attempt is the shard's latest, and
   * its files exist as listed.
   *
   * @param attempts all the shard's attempts, oldest first, with a verdict in place of its attempt
   * @param files what was found at the candidate's {@link
   *     dev.plumbline.state.CandidateOutputManifest#filePaths}, and at its attachments
   */
  public static Result<VerifiedWinner> verify(
      StoredPlan plan,
      Recorded<ShardManifest> shard,
      List<Recorded<AttemptManifest>> attempts,
      Chain chain,
      Map<AbsolutePath, FileFacts> files) {
    Disagreements found = new Disagreements();
    records(plan, chain, found)
        .ifPresent(planned -> ShardJoin.shard(plan, null, planned, shard, found));
    attempts.forEach(attempt -> AttemptSequence.sameShard(plan, shard.value(), attempt, found));
    AttemptSequence.sequence(shard.value(), attempts, found);
    AttemptSequence.ended(attempts, found);
    AttemptSequence.latest(attempts.size(), chain.winner(), found);
    if (!attempts.isEmpty()) {
      // A verdict may have superseded the chain's own copy of the attempt.
      found
          .about(chain.attempt())
          .require(
              chain.attempt().value().equals(attempts.getLast().value()),
              Code.WINNER_LATEST,
              "updated_at",
              chain.attempt().value().updatedAt(),
              "that of the shard's latest attempt record, with all other fields equal too");
    }
    DataRules.candidate(chain.candidate().value(), files, found);
    DataRules.attachments(chain.candidate(), chain.attachments(), files, found);
    if (chain.leftOut() != null) {
      KeepRules.values(chain.leftOut(), chain.attached(), found);
    }
    return found.result(() -> new VerifiedWinner(plan, chain));
  }

  private static Optional<PlannedShard> records(StoredPlan plan, Chain chain, Disagreements found) {
    Optional<PlannedShard> shard = AttemptJoin.submitted(plan, chain.attempt(), found);
    Commit commit = new Commit(plan, chain.attempt(), chain.result(), chain.candidate());
    commit.check(found);
    commit.checkWon(chain.winner(), found);
    RejectRules.check(plan, chain.candidate(), chain.rejects(), found);
    KeepRules.shard(plan, chain.candidate(), chain.leftOut(), chain.rejected(), found);
    claim(plan, chain.attempt(), chain.winner(), found);
    return shard;
  }

  /**
   * Checks the winner's fields against its attempt, regardless of the state of that attempt's
   * result.
   */
  static void claim(
      StoredPlan plan,
      Recorded<AttemptManifest> recorded,
      Recorded<ShardWinner> claim,
      Disagreements found) {
    AttemptManifest attempt = recorded.value();
    ShardWinner winner = claim.value();
    Disagreements.About record = found.about(claim);
    found
        .about(recorded)
        .equal(
            Code.ATTEMPT_SUCCEEDED,
            "state",
            attempt.state(),
            "a winner's attempt",
            AttemptManifest.State.SUCCEEDED);
    PlanRules.sameAttempt(plan, attempt.key(), winner.key(), record);
    record.equal(
        Code.SAME_ATTEMPT,
        "attempt_ordinal",
        winner.attemptOrdinal(),
        "the attempt",
        attempt.attemptOrdinal());
    record.equal(
        Code.CANDIDATE_PATH,
        "candidate_manifest/path",
        winner.candidateManifest().path(),
        "the attempt",
        plan.folder().candidate(attempt.key().shardId(), attempt.key().attemptId()));
    record.notBefore(
        Code.CHRONOLOGY,
        "published_at",
        winner.publishedAt(),
        "the attempt ended",
        attempt.updatedAt());
  }
}
