package dev.plumbline.checks.invariants;

import dev.plumbline.config.ArrayTasks;
import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.Shards;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;

/** Whether the records can be split as asked. */
public final class ShardChecks {
  private static final int MAX_SHARDS = 1_000_000;

  private ShardChecks() {}

  public static void check(Intent intent, Findings findings) {

    counts(
        intent.arrayTasks(),
        intent.invocation().part("num_records", Invocation::numRecords),
        findings);
  }

  private static void counts(
      Located<ArrayTasks> located, Located<Long> records, Findings findings) {
    ArrayTasks tasks = located.value();
    Place count = located.at("count");
    if (tasks.maxConcurrent() != null && tasks.maxConcurrent() > tasks.count()) {
      findings
          .report(
              Code.ARRAY_CONCURRENCY,
              located.at("max_concurrent"),
              "`max_concurrent` is {}, but the run has only {}",
              tasks.maxConcurrent(),
              Words.count(tasks.count(), "shard"))
          .beside(count, "the shards are counted here")
          .help("lower it to {}, or remove it to let all run at once", tasks.count());
    }
    long first = Shards.range(records.value(), tasks, 0).length();
    long last = Shards.range(records.value(), tasks, tasks.count() - 1).length();
    if (tasks.count() > MAX_SHARDS) {
      findings
          .report(
              Code.LIMIT,
              count,
              "there are {} shards, and the limit is {}",
              tasks.count(),
              MAX_SHARDS)
          .help("use fewer, larger shards: each one is a job that loads every model");
    } else if (tasks.count() > records.value()) {
      findings
          .report(
              Code.SHARDS_EXCEED_RECORDS,
              count,
              "{} shards cannot share {}",
              tasks.count(),
              Words.count(records.value(), "record"))
          .beside(records.place(), "the records are counted here")
          .help("lower `count` to {} or less", records.value());
    } else if (last - first > 1 && last - first >= first / 2) {
      findings
          .report(
              Code.SHARD_TAIL,
              count,
              "the last shard has {} records, and each of the others only {}",
              last,
              first)
          .given(records.place(), located.at("split"))
          .help("add `split: even`, so that the last job does not take far longer than the rest");
    }
  }
}
