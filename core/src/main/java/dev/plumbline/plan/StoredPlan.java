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
   * Only for the compiler, which has checked the plan. Other code takes a stored plan from {@code
   * Compiled.stored} or {@code PlanReader.read}, and a test enforces that.
   */
  public static StoredPlan of(ResolvedPlan plan) {
    return new StoredPlan(plan, plan.digest());
  }

  /** Empty unless these are exactly the plan's bytes. This too is only for the compiler. */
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
