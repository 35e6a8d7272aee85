package dev.plumbline.plan;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import java.util.Optional;

/** A plan with the digest of its bytes, which run state refers to. It is hashed once, here. */
public final class StoredPlan {
  private final ResolvedPlan plan;
  private final RunFolder folder;
  private final ArtifactReference reference;

  private StoredPlan(ResolvedPlan plan, Sha256 digest) {
    this.plan = plan;
    this.folder = plan.folder();
    this.reference = new ArtifactReference(folder.plan(), digest);
  }

  /**
   * Unlike the other proof types, this runs none of the plan's checks. Give it only a plan that
   * came from {@code PlanCompiler}, and read a stored one with {@code PlanReader}.
   */
  public static StoredPlan of(ResolvedPlan plan) {
    return new StoredPlan(plan, plan.digest());
  }

  /** Empty unless these are exactly the plan's bytes. This too runs no check of the plan. */
  public static Optional<StoredPlan> of(ResolvedPlan plan, byte[] bytes) {
    return Canonical.PRETTY.mismatch(ResolvedPlan.SHAPE.write(plan), bytes).isPresent()
        ? Optional.empty()
        : Optional.of(new StoredPlan(plan, Sha256.of(bytes)));
  }

  public ResolvedPlan plan() {
    return plan;
  }

  public RunFolder folder() {
    return folder;
  }

  public Sha256 digest() {
    return reference.sha256();
  }

  /** How records refer to it. */
  public ArtifactReference reference() {
    return reference;
  }
}
