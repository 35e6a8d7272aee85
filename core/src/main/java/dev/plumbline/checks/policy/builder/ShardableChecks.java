package dev.plumbline.checks.policy.builder;

import dev.plumbline.config.ArrayTasks;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Spelling;
import java.util.List;

/** Whether a builder gives the same rows in shards as in one piece. */
public final class ShardableChecks {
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

  private ShardableChecks() {}

  /** The worker checks the plugins, since only they know what they need. */
  public static void check(Intent intent, Findings findings) {
    if (intent.builder() != null && intent.arrayTasks().value().count() > 1) {
      Sharded sharded = new Sharded(intent.arrayTasks().part("count", ArrayTasks::count), findings);
      sharded.refuseAny(intent.builder().body().at("profilers"));
      intent.builder().columns().items().stream()
          .map(column -> column.at("column_type"))
          .filter(ShardableChecks::isMissingOrMisspelt)
          .forEach(sharded::refuseType);
    }
  }

  /**
   * data-designer-slurm gives each shard a plain run of its own, so it can split far fewer
   * builders.
   */
  public static void withoutPins(Intent intent, Findings findings) {
    if (intent.builder() != null && intent.arrayTasks().value().count() > 1) {
      builder(intent.builder(), intent, findings);
    }
  }

  private static boolean isMissingOrMisspelt(Place type) {
    return type.string() == null
        || (!SHARDABLE.contains(type.spelling())
            && Spelling.closest(type.spelling(), SHARDABLE).isPresent());
  }

  private static void builder(Builder builder, Intent intent, Findings findings) {
    Sharded sharded = new Sharded(intent.arrayTasks().part("count", ArrayTasks::count), findings);
    sharded.refuseAny(builder.body().at("processors"));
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
      if (type.string() != null && !SHARDABLE.contains(type.spelling())) {
        sharded.refuseType(type);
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
    void refuseAny(Place steps) {
      boolean isEmpty =
          (steps.node() instanceof Node.Sequence list && list.items().isEmpty())
              || (steps.node() instanceof Node.Mapping object && object.entries().isEmpty());
      if (steps.isSet() && !isEmpty) {
        refuse(
            Code.SHARD_GLOBAL_STEP,
            steps,
            steps.name() + " work on the whole dataset, which no shard sees",
            "apply them to the merged dataset");
      }
    }

    void refuseType(Place type) {
      refuse(
          Code.SHARD_COLUMN,
          type,
          type.isSet()
              ? "a column of type `" + type.spelling() + "` is not known to be safe in shards"
              : "this column has no `column_type`",
          Spelling.closest(type.spelling(), SHARDABLE)
              .map(meant -> "write `" + meant + "`")
              .orElse("leave the column out"));
    }

    void refuse(Code code, Place place, String cause, String fix) {
      findings
          .report(code, place, "{}", cause)
          .beside(count.place(), "the run has {} shards", count.value())
          .help("{}, or run one shard", fix);
    }
  }
}
