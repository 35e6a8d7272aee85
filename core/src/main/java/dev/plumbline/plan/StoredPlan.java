package dev.plumbline.plan;

import dev.plumbline.contracts.Sha256;

/**
 * A plan together with the digest of its bytes, which run state cites and nobody need hash again.
 */
public record StoredPlan(ResolvedPlan plan, Sha256 digest) {
  public static StoredPlan of(ResolvedPlan plan) {
    return new StoredPlan(plan, plan.digest());
  }
}
