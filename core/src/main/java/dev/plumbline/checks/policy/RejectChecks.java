package dev.plumbline.checks.policy;

import dev.plumbline.config.ArrayTasks;
import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.RejectAllowance;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.Shards;
import dev.plumbline.shape.Findings;

/** Whether a shard's rejects fit in the one record that lists them. */
public final class RejectChecks {

  private RejectChecks() {}

  public static void check(Intent intent, Findings findings) {
    Invocation invocation = intent.invocation().value();
    ArrayTasks tasks = intent.arrayTasks().value();
    long largest =
        Math.max(
            Shards.range(invocation.numRecords(), tasks, 0).length(),
            Shards.range(invocation.numRecords(), tasks, tasks.count() - 1).length());
    long allowed = RejectAllowance.of(invocation, largest).any();
    if (allowed > RejectAllowance.MOST) {
      findings
          .report(
              Code.LIMIT,
              intent.invocation().at("max_rejected"),
              "this allows {} rejects in one shard, and the limit is {}",
              allowed,
              RejectAllowance.MOST)
          .given(intent.invocation().at("num_records"), intent.arrayTasks().place())
          .help("lower `max_rejected`, or use more shards");
    }
  }
}
