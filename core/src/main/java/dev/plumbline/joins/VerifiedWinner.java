package dev.plumbline.joins;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.Recorded;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Proof that a shard's winner is valid. Publishing requires this proof, not just the record. */
public final class VerifiedWinner {
  private final StoredPlan plan;
  private final Chain chain;

  VerifiedWinner(StoredPlan plan, Chain chain) {
    this.plan = plan;
    this.chain = chain;
  }

  public ShardId shardId() {
    return chain.winner().value().key().shardId();
  }

  /** Where the record belongs, and its digest. */
  public ArtifactReference reference() {
    return new ArtifactReference(plan.folder().winner(shardId()), chain.winner().digest());
  }

  /** The record's bytes. */
  public byte[] bytes() {
    return chain.winner().source().bytes().clone();
  }

  /** The succeeded attempt, which must be the verdict before the winner is published. */
  public Recorded<AttemptManifest> attempt() {
    return chain.attempt();
  }

  public CandidateOutputManifest candidate() {
    return chain.candidate().value();
  }

  /** The shard's rejected records, in order. */
  public List<Reject> rejects() {
    return chain.rejected();
  }

  public AttachmentList attachments() {
    return chain.attached();
  }

  /** Null unless the plan has {@code keep}. */
  public @Nullable LeftOut leftOut() {
    return chain.leftOut() == null ? null : chain.leftOut().value();
  }

  public ShardAccount account() {
    return ShardAccount.of(
        plan.plan().shard(shardId()).orElseThrow(), Ranges.of(rejects()), leftOut());
  }

  Sha256 planDigest() {
    return plan.digest();
  }
}
