package dev.plumbline.dispatch;

import dev.plumbline.config.EngineSettings;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;

/**
 * What the dispatcher needs to know of a plan.
 *
 * @param allowedRejects the maximum number of rejects that a complete shard may have
 * @param window the maximum number of records open at once, when records are generated
 *     independently
 */
public record Workload(
    RecordRange records, long allowedRejects, int window, EngineSettings settings) {
  private static final int SMALLEST_WINDOW = 16;

  /** {@code requests} is the maximum number of concurrent requests to all models together. */
  public static Workload of(ResolvedPlan plan, PlannedShard shard, long requests) {
    EngineSettings settings = plan.invocation().effectiveRunConfig();
    // Twice as many records as requests, so that a record is ready whenever a request ends.
    long window = requests == 0 ? Long.MAX_VALUE : Math.max(SMALLEST_WINDOW, 2 * requests);
    return new Workload(
        shard.recordRange(),
        plan.invocation().authored().allowedRejects(shard.recordRange().length()),
        (int) Math.min(window, settings.maxInFlightTasks()),
        settings);
  }
}
