package dev.plumbline.checks;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.ArrayTasks;
import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.Shards;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.List;

/** Whether the records can be split as asked, and the parts put together again unchanged. */
final class ShardChecks {
  private static final int MOST_SHARDS = 1_000_000;
  private static final List<String> SHARDABLE =
      List.of(
          "embedding",
          "expression",
          "llm-code",
          "llm-judge",
          "llm-structured",
          "llm-text",
          "sampler",
          "seed-dataset",
          "validation");

  private ShardChecks() {}

  static void check(Intent intent, Findings findings) {
    if (intent.builder() != null && intent.arrayTasks().value().count() > 1) {
      builder(intent.builder(), intent, findings);
    }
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
    if (tasks.count() > MOST_SHARDS) {
      findings
          .report(
              Code.LIMIT,
              count,
              "there are {} shards, and the limit is {}",
              tasks.count(),
              MOST_SHARDS)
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

  private static void builder(Builder builder, Intent intent, Findings findings) {
    Sharded sharded = new Sharded(intent.arrayTasks().part("count", ArrayTasks::count), findings);
    for (Place step : List.of(builder.body().at("processors"), builder.body().at("profilers"))) {
      boolean isEmpty =
          (step.node() instanceof Node.Sequence list && list.items().isEmpty())
              || (step.node() instanceof Node.Mapping object && object.entries().isEmpty());
      if (step.isSet() && !isEmpty) {
        sharded.refuse(
            Code.SHARD_GLOBAL_STEP,
            step,
            step.name() + " work on the whole dataset, which no shard sees",
            "apply them to the merged dataset");
      }
    }
    Place sampling = builder.seed().at("sampling_strategy");
    if ("shuffle".equals(sampling.string())) {
      sharded.refuse(
          Code.SHARD_SEED_ORDER,
          sampling,
          "shards that each shuffle the seed would repeat some rows and miss others",
          "shuffle the file beforehand and write `ordered`");
    }
    Place selection = builder.seed().at("selection_strategy");
    if (selection.isSet()) {
      sharded.refuse(
          Code.SHARD_SEED_ORDER,
          selection,
          "each shard selects its own seed rows, so the builder cannot",
          "put the wanted rows in a file of their own");
    }
    if (builder.seed().node() instanceof Node.Mapping && intent.seedPath() == null) {
      findings
          .report(
              Code.SHARD_SEED_PATH,
              intent.seedPathPlace(),
              "a sharded run with a seed needs `invocation.input_bindings.seed_path`")
          .showing(builder.seed(), "the builder has a seed")
          .given(sharded.count.place())
          .help("set it to the seed file, so that each shard can be given its own rows");
    }
    for (Place column : builder.columns().items()) {
      Place type = column.at("column_type");
      if (!SHARDABLE.contains(requireNonNullElse(type.string(), ""))) {
        String spelling = type.spelling();
        String fix =
            Spelling.closest(spelling, SHARDABLE)
                .map(meant -> "write `" + meant + "`")
                .orElse("leave the column out");
        sharded.refuse(
            Code.SHARD_COLUMN,
            type,
            type.isSet()
                ? "a column of type `" + spelling + "` is not known to be safe in shards"
                : "this column has no `column_type`",
            fix);
      } else if ("validation".equals(type.string())
          && "local_callable".equals(column.at("validator_type").string())) {
        sharded.refuse(
            Code.SHARD_COLUMN,
            column.at("validator_type"),
            "a `local_callable` validator is not known to be safe in shards",
            "use a `code` or `remote` validator");
      }
    }
  }

  private record Sharded(Located<Integer> count, Findings findings) {
    void refuse(Code code, Place place, String cause, String fix) {
      findings
          .report(code, place, "{}", cause)
          .beside(count.place(), "the run has {} shards", count.value())
          .help("{}, or run one shard", fix);
    }
  }
}
