package dev.plumbline.dispatch;

import dev.plumbline.config.EngineSettings;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;

/**
 * What the dispatcher needs to know of a plan.
 *
 * @param allowedRejects the maximum number of rejects that a complete shard may have
 */
public record Workload(RecordRange records, long allowedRejects, EngineSettings settings) {
  public static Workload of(ResolvedPlan plan, PlannedShard shard) {
    return new Workload(
        shard.recordRange(),
        plan.invocation().authored().allowedRejects(shard.recordRange().length()),
        plan.invocation().effectiveRunConfig());
  }
}
