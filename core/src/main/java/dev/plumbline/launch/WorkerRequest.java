package dev.plumbline.launch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Binding;
import dev.plumbline.config.CutAnswers;
import dev.plumbline.config.EngineSettings;
import dev.plumbline.config.McpProvider;
import dev.plumbline.config.Server;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.Pin;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.pace.Bounds;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Concurrency;
import dev.plumbline.reuse.PartRequest;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Scrubber;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The worker's input for one attempt. It contains the names of secrets, but not their values. */
public record WorkerRequest(ResolvedPlan plan, Builder builder) {

  /** {@code builder} is the plan's builder config, read from wherever the plan stores it. */
  public static WorkerRequest of(ResolvedPlan plan, Node builder) {
    return new WorkerRequest(plan, new Builder(Place.root(Source.of("", ""), builder)));
  }

  /** The variables that a job takes its secrets from. */
  public static List<VariableName> secrets(ResolvedPlan plan) {
    Stream<Binding> bindings =
        Stream.concat(
            plan.deployments().stream()
                .flatMap(each -> each.authored().server().environment().values().stream()),
            plan.invocation().authored().mcpProviders().stream()
                .flatMap(tools -> tools.bindings().values().stream()));
    return Stream.concat(
            bindings
                .filter(Binding.Secret.class::isInstance)
                .map(secret -> ((Binding.Secret) secret).environment()),
            Stream.concat(
                hosted(plan).stream().flatMap(provider -> Stream.ofNullable(provider.apiKey())),
                Stream.concat(
                    plan.extraInputs().secrets().stream(),
                    Stream.ofNullable(plan.builder().recipe())
                        .flatMap(code -> code.secrets().stream()))))
        .distinct()
        .toList();
  }

  /** Knows the secrets of a job with this environment. */
  public static Scrubber scrubber(ResolvedPlan plan, Map<String, String> environment) {
    return Scrubber.of(
        environment,
        secrets(plan).stream().map(VariableName::text).toList(),
        requireNonNullElse(plan.notSecret(), List.of()));
  }

  /** The secrets' patterns, as a worker reads them. */
  public static Node patterns(Scrubber scrubber) {
    return Node.of(
        scrubber.secrets(),
        secret ->
            Node.Mapping.EMPTY
                .with("variable", secret.variable())
                .with("pattern", secret.pattern().pattern())
                .with("spoils_data", Node.of(secret.spoilsData())));
  }

  /** What a worker needs before it imports Data Designer. */
  public Node.Mapping preparation(List<AbsolutePath> wheels) {
    return preparation(wheels, ArtifactReference::path);
  }

  /** The same, where {@code locate} says where each of the recipe's modules is kept. */
  public Node.Mapping preparation(
      List<AbsolutePath> wheels, Function<ArtifactReference, AbsolutePath> locate) {
    RecipeCode code = plan.builder().recipe();
    return Node.Mapping.EMPTY
        .with("wheels", Node.of(wheels, AbsolutePath.SHAPE::write))
        .with(
            "recipe",
            code == null
                ? Node.Null.VALUE
                : code.withCopies(name -> locate.apply(code.copyOf(name, plan.folder()))));
  }

  /** Adds the builder to a preparation. */
  public Node.Mapping withBuilder(Node.Mapping preparation) {
    return preparation
        .with(
            "builder",
            ((Node.Mapping) requireNonNull(builder.body().node()))
                .with("model_configs", Node.of(builder.models().items(), this::withDeployment)))
        .with("key_order", requireNonNullElse(plan.builder().keyOrder(), Node.Mapping.EMPTY));
  }

  /** For the processors that run in the merge, when only hosted models can answer. */
  public Node.Mapping processing(List<AbsolutePath> wheels) {
    return withBuilder(preparation(wheels))
        .with("providers", Node.of(hosted(plan), HostedProvider.SHAPE::write))
        .with("run_config", EngineSettings.EFFECTIVE.write(plan.invocation().effectiveRunConfig()))
        .with(
            "managed_assets",
            plan.invocation().effectiveInputBindings().managedAssetsPath().text());
  }

  /** The seed that is read from disk. */
  public Optional<AbsolutePath> seed() {
    return Optional.ofNullable(plan.invocation().effectiveInputBindings().seedPath())
        .or(() ->
            Optional.ofNullable(plan.builder().seedPin())
                .filter(_ -> builder.seedIsOnDisk())
                .map(AbsolutePath::new));
  }

  /**
   * {@code chat-completion}, {@code embedding} or {@code image}; or {@code pooling} for another
   * server that does not generate.
   */
  public String generationType(ResolvedDeployment deployment) {
    String alias = deployment.authored().modelAlias();
    Server server = deployment.authored().server();
    String declared = model(alias).at("inference_parameters", "generation_type").spelling();
    if (declared.equals("embedding")
        || builder.columns().items().stream()
            .anyMatch(column ->
                column.at("column_type").spelling().equals("embedding")
                    && column.at("model_alias").spelling().equals(alias))) {
      return "embedding";
    }
    return declared.equals("image")
        ? declared
        : ServerKind.of(server).pools(server) ? "pooling" : "chat-completion";
  }

  /** What the plan allows for each alias that the builder uses. */
  public List<Bounds> bounds() {
    return builder.modelsByAlias().keySet().stream()
        .filter(alias -> builder.uses(alias) && !isIdle(alias))
        .map(this::bounds)
        .toList();
  }

  private Bounds bounds(String alias) {
    Integer most = plan.invocation().maxConcurrency().get(alias);
    Optional<ResolvedDeployment> deployment =
        plan.deployments().stream()
            .filter(each -> each.authored().modelAlias().equals(alias))
            .findFirst();
    int replicas = deployment.map(each -> each.topology().replicaCount()).orElse(0);
    long queue =
        deployment
            .map(each -> each.authored().server().queueBackpressure().maxWaitingRequests())
            .orElse(0);
    return new Bounds(
        alias,
        most != null,
        most != null ? most : Concurrency.fixed(plan.invocation().authored(), builder, alias),
        replicas,
        replicas * queue);
  }

  /** Whether the builder has a validator, a tool or a plugin. */
  public boolean hasOtherSteps() {
    return builder.hasPlugins()
        || builder.columns().items().stream()
            .anyMatch(
                column -> column.at("validator_type").isSet() || column.at("tool_alias").isSet());
  }

  /** The longest {@code timeout} that the builder sets, in seconds, or 0. */
  public long longestTimeout() {
    return builder.models().items().stream()
        .mapToLong(
            model -> Builder.wholeNumber(model.at("inference_parameters", "timeout")).orElse(0L))
        .max()
        .orElse(0);
  }

  /**
   * What a worker needs to know of the shard.
   *
   * @param seedFiles how to read the seed, if it is a table on disk
   * @param seedCopy the folder that has a copy of a seed from the Hub
   * @param earlier the folders of attempts whose finished batches may be kept, newest first
   */
  public Node.Mapping shard(
      RecordRange records,
      Node seedFiles,
      Optional<AbsolutePath> seedCopy,
      AbsolutePath work,
      List<AbsolutePath> earlier,
      AbsolutePath output) {
    Node.Mapping config =
        seed().map(builder::withSeed).orElse((Node.Mapping) requireNonNull(builder.body().node()));
    CutAnswers cutAnswers = plan.invocation().authored().cutAnswers();
    Pin seedPin =
        plan.pins() == null || plan.builder().seedPin() == null
            ? null
            : plan.pins().get(plan.builder().seedPin());
    return Node.Mapping.EMPTY
        .with(
            "builder",
            config.with("model_configs", Node.of(builder.models().items(), this::withDeployment)))
        .with("key_order", requireNonNullElse(plan.builder().keyOrder(), Node.Mapping.EMPTY))
        .with("seed_files", seedFiles)
        .with(
            "seed_commit",
            seedPin instanceof Pin.Commit(String commit) ? Node.of(commit) : Node.Null.VALUE)
        .with("seed_copy", seedCopy.map(AbsolutePath.SHAPE::write).orElse(Node.Null.VALUE))
        .with("shuffle_id", (plan.reuse() == null ? plan.runId() : plan.reuse().shuffleId()).text())
        .with(
            "reused",
            Node.of(plan.reuse() == null ? List.of() : plan.reuse().partsIn(records), this::reused))
        .with("cut_answers", cutAnswers == null ? Node.Null.VALUE : Node.of(Words.of(cutAnswers)))
        .with("keeps_reasoning", Node.of(plan.keepsReasoning()))
        .with("start", Node.of(records.startIndex()))
        .with("count", Node.of(records.length()))
        .with("run_config", EngineSettings.EFFECTIVE.write(plan.invocation().effectiveRunConfig()))
        .with(
            "deployed", Node.of(plan.deployments(), each -> Node.of(each.authored().modelAlias())))
        .with(
            "mcp_providers", Node.of(new ResolvedArguments(plan).tools(), McpProvider.SHAPE::write))
        .with(
            "managed_assets", plan.invocation().effectiveInputBindings().managedAssetsPath().text())
        .with("work", work.text())
        .with("earlier", Node.of(earlier, AbsolutePath.SHAPE::write))
        .with("output", output.text());
  }

  private Node reused(Reuse.Part part) {
    return PartRequest.of(part.records(), part.saved().copiedTo(plan.folder()), builder)
        .with("columns", Node.of(part.columns(), Node::of))
        .with("is_whole", Node.of(part.isWhole()));
  }

  /** {@code endpoints} has the port on this node of each alias whose servers are started. */
  public Node providers(Map<String, Integer> endpoints) {
    List<HostedProvider> providers = new ArrayList<>(hosted(plan));
    for (String alias : builder.modelsByAlias().keySet()) {
      if (hasDeployment(alias)) {
        // Data Designer wants a provider even for a model that gets no request.
        String endpoint =
            endpoints.containsKey(alias)
                ? "http://127.0.0.1:" + endpoints.get(alias) + "/v1"
                : "http://unused.invalid/v1";
        providers.add(
            new HostedProvider(
                "slurm-" + alias, endpoint, "openai", ServerCommand.KEY, null, null));
      }
    }
    return Node.of(providers, HostedProvider.SHAPE::write);
  }

  /** A model's configuration, pointed at its deployment if it has one. */
  private Node withDeployment(Place model) {
    String alias = model.at("alias").spelling();
    Node.Mapping config = (Node.Mapping) requireNonNull(model.node());
    if (plan.invocation().authored().concurrency().of(alias).isPresent()) {
      Node.Mapping parameters =
          config.get("inference_parameters") instanceof Node.Mapping own ? own : Node.Mapping.EMPTY;
      config =
          config.with(
              "inference_parameters",
              parameters.with("max_parallel_requests", Node.of(bounds(alias).most())));
    }
    for (ResolvedDeployment deployment : plan.deployments()) {
      if (deployment.authored().modelAlias().equals(alias)) {
        config = config.with("model", deployment.servedModelName());
      }
    }
    config = hasDeployment(alias) ? config.with("provider", "slurm-" + alias) : config;
    // The job has sent each of its servers a real request already.
    return hasDeployment(alias) || isIdle(alias)
        ? config.with("skip_health_check", Node.of(true))
        : config;
  }

  private boolean hasDeployment(String alias) {
    return plan.deployments().stream().anyMatch(each -> each.authored().modelAlias().equals(alias))
        || (plan.reuse() != null && plan.reuse().isIdle(alias));
  }

  /** Whether all the model's answers are reused. */
  private boolean isIdle(String alias) {
    return plan.reuse() != null && !plan.reuse().neededAliases().contains(alias);
  }

  private Place model(String alias) {
    return builder.modelsByAlias().getOrDefault(alias, Place.nowhere());
  }

  private static List<HostedProvider> hosted(ResolvedPlan plan) {
    return requireNonNullElse(plan.hostedModelProviders(), List.of());
  }
}
