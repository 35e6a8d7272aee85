package dev.plumbline.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.ArrayTasks;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.Keep;
import dev.plumbline.config.Mount;
import dev.plumbline.config.Output;
import dev.plumbline.config.Retry;
import dev.plumbline.config.SchedulerSettings;
import dev.plumbline.config.Submission;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.LazyList;
import dev.plumbline.lock.Distribution;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.Pin;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A complete plan. Get one from the compiler or the plan reader, which guarantee its invariants.
 *
 * @param sourceRoot set only where an authored path in the plan is relative
 * @param pins null only in a plan made for exchange with DDS
 */
public record ResolvedPlan(
    RunId runId,
    String packageVersion,
    ArtifactReference runtimeBundle,
    @Nullable AbsolutePath schedulerBinPath,
    @Nullable AbsolutePath sourceRoot,
    ArtifactReference authoredConfig,
    SelectedProfile selectedProfile,
    int resolvedGpusPerNode,
    List<Mount> containerMounts,
    ArrayTasks arrayTasks,
    Submission submission,
    ResolvedBuilder builder,
    ResolvedInvocation invocation,
    ResolvedClient client,
    List<ResolvedDeployment> deployments,
    List<Deployment> externalDeployments,
    List<PlannedShard> shards,
    @Nullable Retry retry,
    Keep keep,
    @Nullable ResolvedOutput output,
    @Nullable List<HostedProvider> hostedModelProviders,
    @Nullable Map<String, Pin> pins,
    @Nullable JobQueue queue,
    @Nullable List<MemoryBudget> memoryBudgets,
    ExtraInputs extraInputs,
    @Nullable List<String> notSecret,
    @Nullable List<String> allow,
    @Nullable Reuse reuse) {

  public static final Shape<ResolvedPlan> SHAPE = Shapes.object(ResolvedPlan::declare);

  public ResolvedPlan {
    containerMounts = List.copyOf(containerMounts);
    deployments = List.copyOf(deployments);
    externalDeployments = List.copyOf(externalDeployments);
    shards = LazyList.copyOf(shards);
  }

  /** Streams the plan's bytes. */
  public void write(Canonical.Sink sink) {
    Canonical.PRETTY.write(SHAPE.write(this), sink);
  }

  /** The digest of those bytes. It takes time in proportion to the shards, so keep the result. */
  public Sha256 digest() {
    return Sha256.of(Canonical.PRETTY, SHAPE.write(this));
  }

  public RunFolder folder() {
    return workspace().run(runId);
  }

  public Workspace workspace() {
    return selectedProfile.profile().workspace();
  }

  /** Whether a retry keeps the batches that are finished. */
  public boolean resumes() {
    return invocation.authored().resume() != ResumeMode.NEVER;
  }

  /** What a shard with these records may reject. */
  public RejectAllowance allowedRejects(RecordRange records) {
    return allowedRejects(records, 0);
  }

  /** The same if it has reached its target without some of them. */
  public RejectAllowance allowedRejects(RecordRange records, long notNeeded) {
    RejectAllowance authored =
        RejectAllowance.of(invocation.authored(), records.length())
            .without(notNeeded, records.length());
    return reuse == null || reuse.accepted().isEmpty()
        ? authored
        : new RejectAllowance(reuse.acceptedIn(records).size(), 0);
  }

  /** All the run's records. */
  public RecordRange records() {
    return new RecordRange(0, invocation.authored().numRecords());
  }

  /** Whether the dataset has a set number of rows, so that not every record may be needed. */
  public boolean hasTarget() {
    return keep.rows() != null;
  }

  /** The shard's part of {@code keep.rows}, until a top-up raises it. */
  public OptionalLong targetOf(PlannedShard shard) {
    if (!hasTarget()) {
      return OptionalLong.empty();
    }
    RecordRange range = shard.recordRange();
    return OptionalLong.of(
        reuse == null
            ? Portions.between(
                range.startIndex(),
                range.endIndexExclusive(),
                records().length(),
                requireNonNull(keep.rows()))
            : reuse.keeping().targets().get(shard.shardIndex()));
  }

  /**
   * These records, in the order in which they count for {@code keep}. That is by number, but with a
   * target those that are already paid for come first.
   */
  public List<RecordRange> inOrder(RecordRange range) {
    List<RecordRange> first = hasTarget() && reuse != null ? reuse.recordsIn(range) : List.of();
    return Stream.concat(first.stream(), Ranges.minus(List.of(range), first).stream()).toList();
  }

  /** The last {@code count} of those {@code rows} that are in the range, by {@link #inOrder}. */
  public List<RecordRange> lastOf(RecordRange range, List<RecordRange> rows, long count) {
    List<RecordRange> ordered =
        inOrder(range).stream().flatMap(part -> Ranges.within(rows, part).stream()).toList();
    return Ranges.after(ordered, Math.max(0, Ranges.count(ordered) - count));
  }

  /** Where a job finds the file of this rule. */
  public AbsolutePath pathOf(Keep.NotIn rule) {
    return rule.path().resolve(sourceRoot).orElseThrow();
  }

  /** Null if the seed is read as the builder says. Reused records keep their seed rows. */
  public @Nullable Lanes seedLanes() {
    return reuse != null
        ? reuse.keeping().seedLanes()
        : hasTarget() ? new Lanes(shards.size(), records().length() / shards.size()) : null;
  }

  /** Those that the jobs start, and then the external ones. */
  public List<Deployment> allDeployments() {
    return Stream.concat(
            deployments.stream().map(ResolvedDeployment::authored), externalDeployments.stream())
        .toList();
  }

  /** Empty unless the jobs start servers for the alias. */
  public Optional<ResolvedDeployment> startedFor(String alias) {
    return deployments.stream().filter(each -> each.authored().serves(alias)).findFirst();
  }

  /** Empty unless the jobs start servers for the alias, or use external ones. */
  public Optional<Deployment> deploymentOf(String alias) {
    return allDeployments().stream().filter(each -> each.serves(alias)).findFirst();
  }

  /**
   * The deployments that a job starts before its first request. In a pool, the others wait for
   * their turn.
   */
  public List<ResolvedDeployment> firstDeployments() {
    return deployments.stream().filter(each -> each.firstReplicaCount() > 0).toList();
  }

  /** False if all the answers of its aliases are reused. */
  public boolean asks(Deployment deployment) {
    return reuse == null || reuse.neededAliases().stream().anyMatch(deployment::serves);
  }

  public boolean hasPools() {
    return deployments.stream().anyMatch(each -> each.firstReplicas() != null);
  }

  /** Empty if every model has a deployment. */
  public List<HostedProvider> hostedProviders() {
    return requireNonNullElse(hostedModelProviders, List.of());
  }

  /** Whether the run file asks for a model's reasoning to stay in its answers. */
  public boolean keepsReasoning() {
    return allow != null && allow.contains("reasoning-in-answer");
  }

  public Optional<PlannedShard> shard(ShardId id) {
    int index = ShardId.indexOf(id.text()).orElse(shards.size());
    return index < shards.size() ? Optional.of(shards.get(index)) : Optional.empty();
  }

  /** The same as the shard's own {@code arrayTaskIndex}, without working out the rest of it. */
  public int arrayTaskOf(int shard) {
    return queue == null ? shard : shard % queue.arraySize();
  }

  /** The nodes of each job. The client needs one even where no server does. */
  public int nodeCount() {
    return 1 + deployments.stream().mapToInt(each -> each.nodeIndices().getLast()).max().orElse(0);
  }

  public int maxAttempts() {
    return requireNonNullElse(retry, Retry.DEFAULT).maxAttempts();
  }

  /** The run whose id orders a shuffled seed. */
  public RunId shuffleId() {
    return reuse == null ? runId : reuse.shuffleId();
  }

  /** Where and how the dataset is written, whether or not the run file says. */
  public ResolvedOutput destination() {
    return output != null ? output : ResolvedOutput.of(Output.DEFAULT, folder().mergeOutput());
  }

  /** The GPU time used if every shard runs once, to its time limit. */
  public BigInteger gpuSecondsPerAttempt() {
    return BigInteger.valueOf((long) nodeCount() * resolvedGpusPerNode)
        .multiply(BigInteger.valueOf(submission.timeLimit().billedSeconds() * shards.size()));
  }

  private static ResolvedPlan declare(Fields<ResolvedPlan> f) {
    f.version();
    return new ResolvedPlan(
        f.key("run_id", RunId.SHAPE, ResolvedPlan::runId).required(),
        f.key("package_version", Distribution.VERSION, ResolvedPlan::packageVersion)
            .doc("From the lock.")
            .required(),
        f.key("runtime_bundle", ArtifactReference.SHAPE, ResolvedPlan::runtimeBundle)
            .doc("From the lock.")
            .required(),
        f.key("scheduler_bin_path", SchedulerSettings.BIN_PATH, ResolvedPlan::schedulerBinPath)
            .doc("From the lock.")
            .orOmit(),
        f.key("source_root", AbsolutePath.SHAPE, ResolvedPlan::sourceRoot)
            .doc("From the lock, where an authored path is relative.")
            .orOmit(),
        f.key("authored_config", ArtifactReference.SHAPE, ResolvedPlan::authoredConfig)
            .doc("The run file in normal form.")
            .required(),
        f.key("selected_profile", SelectedProfile.SHAPE, ResolvedPlan::selectedProfile).required(),
        f.key("resolved_gpus_per_node", Shapes.INDEX, ResolvedPlan::resolvedGpusPerNode)
            .doc("0 for a job without GPUs.")
            .required(),
        f.key("container_mounts", Shapes.list(Mount.SHAPE), ResolvedPlan::containerMounts)
            .doc("From the profile.")
            .required(),
        f.key("array_tasks", ArrayTasks.SHAPE, ResolvedPlan::arrayTasks)
            .doc("From the run file.")
            .required(),
        f.key("submission", Submission.SHAPE, ResolvedPlan::submission)
            .doc("From the run file, with unset options taken from the profile.")
            .required(),
        f.key("builder", ResolvedBuilder.SHAPE, ResolvedPlan::builder).required(),
        f.key("invocation", ResolvedInvocation.SHAPE, ResolvedPlan::invocation).required(),
        f.key("client", ResolvedClient.SHAPE, ResolvedPlan::client).required(),
        f.key("deployments", Shapes.list(ResolvedDeployment.SHAPE), ResolvedPlan::deployments)
            .doc("Those that the jobs start, in authored order.")
            .required(),
        f.key(
                "external_deployments",
                Shapes.list(Deployment.SHAPE),
                ResolvedPlan::externalDeployments)
            .doc(
                "Those of type `external`, from the run file, without their `urls`. Absent means none.")
            .omitIf(List.of()),
        f.key("shards", Shapes.list(PlannedShard.SHAPE), ResolvedPlan::shards)
            .doc("In order. Their ranges cover all records without overlap.")
            .required(),
        f.key("retry", Retry.SHAPE, ResolvedPlan::retry)
            .doc("From the run file. Absent means 3 attempts.")
            .orOmit(),
        f.key("keep", Keep.SHAPE, ResolvedPlan::keep)
            .doc("From the run file. Absent means that every record is kept.")
            .omitIf(Keep.ALL),
        f.key("output", ResolvedOutput.SHAPE, ResolvedPlan::output)
            .doc("Absent means one Parquet file in the run folder's `merge-output`.")
            .orOmit(),
        f.key(
                "hosted_model_providers",
                Shapes.list(HostedProvider.SHAPE),
                ResolvedPlan::hostedModelProviders)
            .doc("The providers that the run uses, in the builder's order.")
            .orOmit(),
        f.key("pins", Pin.BY_INPUT, ResolvedPlan::pins)
            .doc("The pins that the run uses. Absent only if the lock has none.")
            .orOmit(),
        f.key("queue", JobQueue.SHAPE, ResolvedPlan::queue)
            .doc("From the lock's `cluster`. Absent means one array and no limit.")
            .orOmit(),
        f.key("memory_budgets", Shapes.list(MemoryBudget.SHAPE), ResolvedPlan::memoryBudgets)
            .doc("One for each deployment, where the job has GPUs and the lock has `models`.")
            .orOmit(),
        f.key("extra_inputs", ExtraInputs.SHAPE, ResolvedPlan::extraInputs)
            .doc("Absent means none.")
            .omitIf(ExtraInputs.NONE),
        f.key("not_secret", Shapes.list(Format.TEXT), ResolvedPlan::notSecret)
            .doc("From the run file.")
            .orOmit(),
        f.key("allow", Shapes.list(Format.TEXT), ResolvedPlan::allow)
            .doc("From the run file.")
            .orOmit(),
        f.key("reuse", Reuse.SHAPE, ResolvedPlan::reuse)
            .doc("What is taken from an earlier run. Absent means nothing.")
            .orOmit());
  }
}
