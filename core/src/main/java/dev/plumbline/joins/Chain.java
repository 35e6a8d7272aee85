package dev.plumbline.joins;

import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RejectManifest;
import dev.plumbline.state.ShardWinner;
import org.jspecify.annotations.Nullable;

/**
 * The records that lead from an attempt to a winner. The attempt says which shard is meant.
 *
 * @param rejects the list that the candidate cites, if it cites one
 */
public record Chain(
    Recorded<AttemptManifest> attempt,
    Recorded<ClientResult> result,
    Recorded<CandidateOutputManifest> candidate,
    Recorded<ShardWinner> winner,
    @Nullable Recorded<RejectManifest> rejects) {
  /** One without rejects. */
  public Chain(
      Recorded<AttemptManifest> attempt,
      Recorded<ClientResult> result,
      Recorded<CandidateOutputManifest> candidate,
      Recorded<ShardWinner> winner) {
    this(attempt, result, candidate, winner, null);
  }
}
