package dev.plumbline.compiler;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.document.Node;
import dev.plumbline.plan.Addresses;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import java.util.Map;

/**
 * A plan, with the files that it refers to by digest and does not contain.
 *
 * @param documents each to be stored at its path in pretty form; the shards' input partitions are
 *     left out, since they follow from the plan
 * @param addresses from the run file, which a submission records in the run's journal
 */
public record Compiled(ResolvedPlan plan, Map<AbsolutePath, Node> documents, Addresses addresses) {
  /** The plan with its digest, as {@link PlanReader} would give it. Each call hashes the plan. */
  public StoredPlan stored() {
    return StoredPlan.of(plan);
  }
}
