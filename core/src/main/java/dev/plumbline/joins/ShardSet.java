package dev.plumbline.joins;

import dev.plumbline.plan.StoredPlan;

/** Proof that a run's shard records are exactly those of its plan. */
public final class ShardSet {
  private final StoredPlan plan;

  ShardSet(StoredPlan plan) {
    this.plan = plan;
  }

  public StoredPlan plan() {
    return plan;
  }
}
