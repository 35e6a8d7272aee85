package dev.plumbline.joins;

import dev.plumbline.contracts.ShardId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.Disagreements;
import dev.plumbline.text.Words;
import java.util.List;

/** Proof that every shard of a run has a valid winner. */
public final class VerifiedRun {
  private final StoredPlan plan;
  private final List<VerifiedWinner> winners;

  private VerifiedRun(StoredPlan plan, List<VerifiedWinner> winners) {
    this.plan = plan;
    this.winners = winners;
  }

  /** Needs one winner for each shard of exactly this plan, in the plan's order. */
  public static Result<VerifiedRun> of(ShardSet shards, List<VerifiedWinner> given) {
    StoredPlan plan = shards.plan();
    List<VerifiedWinner> winners = List.copyOf(given);
    Disagreements found = new Disagreements();
    String folder = plan.folder().root().text();
    int count = plan.plan().shards().size();
    if (winners.size() != count) {
      found.whole(
          Code.MERGE_INPUTS,
          folder,
          "the run has {} and {}",
          Words.count(count, "shard"),
          Words.count(winners.size(), "winner"));
    }
    for (int i = 0; i < winners.size(); i++) {
      VerifiedWinner winner = winners.get(i);
      if (!winner.planDigest().equals(plan.digest()) || !winner.shardId().equals(ShardId.of(i))) {
        found.whole(
            Code.MERGE_INPUTS,
            winner.reference().path().text(),
            "this is not the winner of {} of the plan {}",
            ShardId.of(i),
            plan.digest());
      }
    }
    return found.result(() -> new VerifiedRun(plan, winners));
  }

  public StoredPlan plan() {
    return plan;
  }

  /** In shard order, which is the order of the dataset's rows. */
  public List<VerifiedWinner> winners() {
    return winners;
  }
}
