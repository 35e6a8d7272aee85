package dev.plumbline.joins;

import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.ShardWinner;

/** The records that lead from an attempt to a winner. The attempt says which shard is meant. */
public record Chain(
    Recorded<AttemptManifest> attempt,
    Recorded<ClientResult> result,
    Recorded<CandidateOutputManifest> candidate,
    Recorded<ShardWinner> winner) {}
