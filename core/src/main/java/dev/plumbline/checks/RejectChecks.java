package dev.plumbline.checks;

import dev.plumbline.config.ArrayTasks;
import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.Shards;
import dev.plumbline.shape.Findings;

/** Whether a shard's rejects fit in the one record that lists them. */
final class RejectChecks {
  private static final long MAX_PER_SHARD = 500_000;

  private RejectChecks() {}

  static void check(Intent intent, Findings findings) {
    Invocation invocation = intent.invocation().value();
    ArrayTasks tasks = intent.arrayTasks().value();
    long largest =
        Math.max(
            Shards.range(invocation.numRecords(), tasks, 0).length(),
            Shards.range(invocation.numRecords(), tasks, tasks.count() - 1).length());
    long allowed = invocation.allowedRejects(largest);
    if (allowed > MAX_PER_SHARD) {
      findings
          .report(
              Code.LIMIT,
              intent.invocation().at("max_rejected"),
              "this allows {} rejects in one shard, and the limit is {}",
              allowed,
              MAX_PER_SHARD)
          .given(intent.invocation().at("num_records"), intent.arrayTasks().place())
          .help("lower `max_rejected`, or use more shards");
    }
  }
}
