package dev.plumbline.config;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.shape.AsWritten;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Data Designer is asked to generate.
 *
 * @param numRecords 0 in a run file that leaves it to the seed, until the checks have settled it
 * @param maxRejected the share of a shard's records that may fail permanently; null for none
 * @param cutAnswers null in a run file that leaves it to the default, and in a plan of release
 *     0.1.0
 */
public record Invocation(
    long numRecords,
    @Nullable Integer recordsPerSeedRow,
    Identifier datasetName,
    ResumeMode resume,
    AsWritten<EngineSettings> runConfig,
    InputBindings inputBindings,
    List<McpProvider> mcpProviders,
    ModelConcurrency concurrency,
    @Nullable Double maxRejected,
    @Nullable CutAnswers cutAnswers) {
  public static final String PER_SEED_ROW = "records_per_seed_row";

  private static final Shape<Double> SHARE =
      Shapes.number("a number from 0 to 1", 0.01, share -> share >= 0 && share <= 1);

  public static final Shape<Invocation> SHAPE = Shapes.object(Invocation::declare);

  /** A copy with other values for the keys whose defaults depend on the release. */
  public Invocation with(ResumeMode mode, ModelConcurrency requests, @Nullable CutAnswers cut) {
    return new Invocation(
        numRecords,
        recordsPerSeedRow,
        datasetName,
        mode,
        runConfig,
        inputBindings,
        mcpProviders,
        requests,
        maxRejected,
        cut);
  }

  public Invocation withRecords(long records) {
    return new Invocation(
        records,
        recordsPerSeedRow,
        datasetName,
        resume,
        runConfig,
        inputBindings,
        mcpProviders,
        concurrency,
        maxRejected,
        cutAnswers);
  }

  public boolean leavesCountToSeed() {
    return numRecords == 0;
  }

  /** How many consecutive records have the same seed row. */
  public int seedRowUses() {
    return requireNonNullElse(recordsPerSeedRow, 1);
  }

  /** How many seed rows the records take, if the seed has enough. */
  public long seedRowsWanted() {
    return Math.ceilDiv(numRecords, seedRowUses());
  }

  private static Invocation declare(Fields<Invocation> f) {
    f.refuse("model_providers", "list hosted providers in Data Designer's `model_providers.yaml`");
    return new Invocation(
        requireNonNullElse(
            f.key(
                    "num_records",
                    Shapes.LONG_COUNT,
                    each -> each.leavesCountToSeed() ? null : each.numRecords)
                .doc(
                    "The number of records to generate. Each becomes one row, unless it is rejected. Required, unless `records_per_seed_row` is set.")
                .requiredUnless(PER_SEED_ROW),
            0L),
        f.key(PER_SEED_ROW, Shapes.COUNT, Invocation::recordsPerSeedRow)
            .doc(
                "How many consecutive records get the same seed row. Without `num_records`, the run uses the whole seed.")
            .orOmit(),
        f.key("dataset_name", Identifier.SHAPE, Invocation::datasetName)
            .doc("The dataset's name in Data Designer.")
            .required(),
        f.key("resume", ResumeMode.SHAPE, Invocation::resume)
            .doc(
                "With `never`, each attempt starts from nothing. With either other value, a retry keeps the finished rows.")
            .orElse(ResumeMode.IF_POSSIBLE),
        f.key("run_config", AsWritten.shape(EngineSettings.AUTHORED), Invocation::runConfig)
            .doc("Data Designer's run settings. Only here may a number or boolean be a string.")
            .orEmpty(),
        f.key("input_bindings", InputBindings.SHAPE, Invocation::inputBindings)
            .doc("The files that the builder reads.")
            .orEmpty(),
        f.key("mcp_providers", Shapes.list(McpProvider.SHAPE), Invocation::mcpProviders)
            .doc("The tool servers that the builder's `tool_configs` name.")
            .orEmpty(),
        f.key("model_concurrency", ModelConcurrency.SHAPE, Invocation::concurrency)
            .doc(
                "Open requests in each job, for all model aliases or for each. With `auto`, the job finds the best number. Default: the builder's `max_parallel_requests`; but `auto` for a deployment if that is 4 or absent.")
            .orEmpty(),
        f.key("max_rejected", SHARE, Invocation::maxRejected)
            .doc(
                "The fraction of each shard's records, rounded up, that may fail permanently and be left out. Default: 0. `cut_answers` has a share of its own.")
            .orOmit(),
        f.key("cut_answers", Shapes.choice(CutAnswers.values()), Invocation::cutAnswers)
            .doc("What happens to an answer that stops at `max_tokens`. Default: `retry`.")
            .orOmit());
  }
}
