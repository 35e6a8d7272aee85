package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.shape.AsWritten;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;

/** What Data Designer is asked to generate. */
public record Invocation(
    long numRecords,
    Identifier datasetName,
    ResumeMode resume,
    AsWritten<EngineSettings> runConfig,
    InputBindings inputBindings,
    List<McpProvider> mcpProviders,
    Map<String, Integer> modelConcurrency) {

  public static final Shape<Invocation> SHAPE = Shapes.object(Invocation::declare);

  private static Invocation declare(Fields<Invocation> f) {
    f.refuse("model_providers", "list hosted providers in Data Designer's `model_providers.yaml`");
    return new Invocation(
        f.key("num_records", Shapes.LONG_COUNT, Invocation::numRecords)
            .doc("The rows of the dataset.")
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
        f.key(
                "model_concurrency",
                Shapes.map(Format.STRING, Shapes.COUNT),
                Invocation::modelConcurrency)
            .doc("Parallel requests for each model alias, in each job.")
            .orEmpty());
  }
}
