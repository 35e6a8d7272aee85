package dev.plumbline.config;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.document.Node;
import dev.plumbline.shape.AsWritten;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Data Designer is asked to generate.
 *
 * @param maxRejected the share of a shard's records that may fail permanently; null for none
 */
public record Invocation(
    long numRecords,
    Identifier datasetName,
    ResumeMode resume,
    AsWritten<EngineSettings> runConfig,
    InputBindings inputBindings,
    List<McpProvider> mcpProviders,
    ModelConcurrency concurrency,
    @Nullable Double maxRejected) {
  private static final Shape<Double> SHARE =
      Shapes.respelt(
          Shapes.real("a number from 0 to 1", 0.01, share -> share >= 0 && share <= 1),
          node ->
              node instanceof Node.Int whole
                  ? new Node.Real(whole.value().doubleValue(), whole.text(), whole.span())
                  : node);

  public static final Shape<Invocation> SHAPE = Shapes.object(Invocation::declare);

  /** How many records of a shard of this size may be rejected. */
  public long allowedRejects(long records) {
    // In decimal, since 0.07 * 100 is above 7 in binary.
    return BigDecimal.valueOf(requireNonNullElse(maxRejected, 0.0))
        .multiply(BigDecimal.valueOf(records))
        .setScale(0, RoundingMode.CEILING)
        .longValueExact();
  }

  private static Invocation declare(Fields<Invocation> f) {
    f.refuse("model_providers", "list hosted providers in Data Designer's `model_providers.yaml`");
    return new Invocation(
        f.key("num_records", Shapes.LONG_COUNT, Invocation::numRecords)
            .doc("The number of records to generate. Each becomes one row, unless it is rejected.")
            .required(),
        f.key("dataset_name", Identifier.SHAPE, Invocation::datasetName)
            .doc("The dataset's name in Data Designer.")
            .required(),
        f.key("resume", ResumeMode.SHAPE, Invocation::resume)
            .doc("Whether a retry keeps the batches that are finished.")
            .orElse(ResumeMode.NEVER),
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
                "Open requests in each job, by model alias. With `auto`, for one alias or for all, the job finds the best number. Default: the builder's `max_parallel_requests`, or 4.")
            .orEmpty(),
        f.key("max_rejected", SHARE, Invocation::maxRejected)
            .doc(
                "The fraction of each shard's records, rounded up, that may fail permanently and be left out. Default: none.")
            .orOmit());
  }
}
