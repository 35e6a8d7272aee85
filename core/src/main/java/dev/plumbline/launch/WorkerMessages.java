package dev.plumbline.launch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RunId;
import dev.plumbline.document.Node;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.Pin;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.saved.AttachmentKind;
import dev.plumbline.saved.Segment;
import dev.plumbline.saved.WorkFolder;
import dev.plumbline.shape.Place;
import dev.plumbline.wire.BuilderText;
import dev.plumbline.wire.Preparation;
import dev.plumbline.wire.Rules;
import dev.plumbline.wire.SeedFile;
import dev.plumbline.wire.ShardOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds the worker's messages from a plan. They have the names of secrets, but not their values.
 */
public record WorkerMessages(ResolvedPlan plan, Builder builder) {
  /** What a job has found of the seed. See {@link ShardOrder.Seed}. */
  public record Seed(List<SeedFile> files, @Nullable AbsolutePath copy) {}

  public WorkerMessages(PlannedWork work) {
    this(work.plan(), work.builder());
  }

  public Preparation preparation(List<AbsolutePath> wheels) {
    return preparation(wheels, ArtifactReference::path);
  }

  /** {@code locate} says where each of the recipe's modules is kept. */
  public Preparation preparation(
      List<AbsolutePath> wheels, Function<ArtifactReference, AbsolutePath> locate) {
    RecipeCode code = plan.builder().recipe();
    return Preparation.of(
        wheels, code, name -> locate.apply(requireNonNull(code).copyOf(name, plan.folder())));
  }

  /** The builder, with each model pointed at its deployment. */
  public BuilderText builderText() {
    return text((Node.Mapping) requireNonNull(builder.body().node()));
  }

  /**
   * {@code ports} has the endpoint of each deployment that is in use, by its {@code model_alias}.
   */
  public ShardOrder shard(
      RecordRange records,
      Seed seed,
      WorkFolder folder,
      Map<String, Integer> ports,
      boolean listsAnswers) {
    Reuse reuse = plan.reuse();
    return new ShardOrder(
        records.startIndex(),
        records.length(),
        seededBuilder(),
        seed(seed, plan.shuffleId()),
        folder.seedRows(),
        reused(reuse == null ? List.of() : reuse.partsIn(records), records),
        providers(ports),
        leadsOfDeployedAliases(),
        new ResolvedArguments(plan).tools(),
        plan.invocation().effectiveRunConfig(),
        plan.invocation().effectiveInputBindings().managedAssetsPath(),
        plan.invocation().authored().cutAnswers(),
        plan.keepsReasoning(),
        plan.hasPools(),
        Rules.of(plan),
        listsAnswers);
  }

  /** The builder, which also has the path of its seed. */
  public BuilderText seededBuilder() {
    return work().seed().map(builder::withSeed).map(this::text).orElseGet(this::builderText);
  }

  public ShardOrder.Seed seed(Seed found, RunId shuffleId) {
    Pin pin =
        plan.pins() == null || plan.builder().seedPin() == null
            ? null
            : plan.pins().get(plan.builder().seedPin());
    return new ShardOrder.Seed(
        found.files,
        pin instanceof Pin.Commit(String commit) ? commit : null,
        found.copy,
        plan.workspace().convertedSeeds(plan.runtimeBundle().sha256()),
        shuffleId,
        plan.seedLanes(),
        plan.invocation().authored().seedRowUses());
  }

  private Map<String, String> leadsOfDeployedAliases() {
    Map<String, String> leads = new TreeMap<>();
    plan.allDeployments()
        .forEach(each -> each.aliases().forEach(alias -> leads.put(alias, each.modelAlias())));
    return leads;
  }

  private ShardOrder.Reused reused(List<Reuse.Part> parts, RecordRange records) {
    return new ShardOrder.Reused(
        parts.stream()
            .map(part ->
                Segment.of(part, plan.folder(), builder)
                    .withRecords(Ranges.within(part.records(), records)))
            .toList(),
        attachments(parts, AttachmentKind.IMAGE),
        attachments(parts, AttachmentKind.LOOSE));
  }

  private List<ShardOrder.ReusedFile> attachments(List<Reuse.Part> parts, AttachmentKind kind) {
    List<ShardOrder.ReusedFile> files = new ArrayList<>();
    for (Reuse.Part part : parts) {
      kind.among(part.saved().copiedTo(plan.folder()), builder)
          .forEach((name, path) ->
              files.add(
                  new ShardOrder.ReusedFile(name, path, part.records().getFirst().startIndex())));
    }
    return files;
  }

  private List<HostedProvider> providers(Map<String, Integer> endpoints) {
    List<HostedProvider> providers = new ArrayList<>(plan.hostedProviders());
    for (String alias : builder.modelsByAlias().keySet()) {
      if (work().hasDeployment(alias)) {
        Integer port = endpoints.get(work().leadOf(alias));
        // Data Designer wants a provider even for a model that gets no request.
        String endpoint =
            port != null ? "http://127.0.0.1:" + port + "/v1" : "http://unused.invalid/v1";
        providers.add(
            new HostedProvider(
                providerOf(alias), endpoint, "openai", ServerCommand.KEY, null, null));
      }
    }
    return providers;
  }

  private BuilderText text(Node.Mapping config) {
    return new BuilderText(
        config.with("model_configs", Node.of(builder.models().items(), this::withDeployment)),
        requireNonNullElse(plan.builder().keyOrder(), Node.Mapping.EMPTY));
  }

  private Node withDeployment(Place model) {
    PlannedWork work = work();
    String alias = model.at("alias").spelling();
    Node.Mapping config = (Node.Mapping) requireNonNull(model.node());
    String lead = work.leadOf(alias);
    if (!lead.equals(alias) || plan.invocation().authored().concurrency().of(alias).isPresent()) {
      Node.Mapping parameters =
          config.get("inference_parameters") instanceof Node.Mapping own ? own : Node.Mapping.EMPTY;
      config =
          config.with(
              "inference_parameters",
              parameters.with("max_parallel_requests", Node.of(work.bounds(lead).most())));
    }
    for (Deployment deployment : plan.deploymentOf(alias).stream().toList()) {
      config = config.with("model", deployment.nameInRequests());
    }
    config = work.hasDeployment(alias) ? config.with("provider", providerOf(alias)) : config;
    // The job has sent each of its servers a real request already.
    return work.hasDeployment(alias) || work.isIdle(alias)
        ? config.with("skip_health_check", Node.of(true))
        : config;
  }

  private PlannedWork work() {
    return new PlannedWork(plan, builder);
  }

  private static String providerOf(String alias) {
    return "slurm-" + alias;
  }
}
