package dev.plumbline.runner.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.audit.Proofs;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.joins.ShardJoin;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.launch.BatchScripts;
import dev.plumbline.plan.DependencyLock;
import dev.plumbline.plan.InputPartition;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedBuilder;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.store.Store;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RunManifest;
import dev.plumbline.state.ShardManifest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run that has been created, with its stored plan. */
public record Run(StoredPlan stored, RunManifest manifest, Records records) {
  private static final RelativePath RUN = new RelativePath(RunFolder.RUN);

  /**
   * Written first, so that processes that create the run at the same time all use the same
   * timestamp.
   */
  private static final RelativePath ORIGIN = new RelativePath(RunFolder.JOURNAL + "/origin.json");

  /**
   * Creates the run, or the parts of it that are missing. The run exists once {@code run.json}
   * does.
   *
   * @param inputs the files that the plan refers to
   * @return empty if the folder has a different plan
   */
  public static Optional<Run> create(
      BatchScripts scripts, Map<RelativePath, byte[]> inputs, Store store, Timestamp now)
      throws RunnerException {
    StoredPlan stored = scripts.stored();
    Records records = new Records(store);
    ResolvedPlan plan = stored.plan();
    store.makeFolder(new RelativePath(RunFolder.JOURNAL));
    if (!store.create(
        new RelativePath(RunFolder.PLAN), Canonical.PRETTY.bytes(ResolvedPlan.SHAPE.write(plan)))) {
      return Optional.empty();
    }
    RunManifest manifest =
        records.agree(
            RunManifest.FORMAT,
            ORIGIN,
            new RunManifest(
                plan.runId(),
                now,
                plan.authoredConfig(),
                stored.reference(),
                plan.shards().size()));
    for (Map.Entry<RelativePath, byte[]> input : inputs.entrySet()) {
      store.create(input.getKey(), input.getValue());
    }

    store.create(new RelativePath(RunFolder.JOB_SCRIPT), scripts.job().getBytes(UTF_8));
    store.create(new RelativePath(RunFolder.WATCHER_SCRIPT), scripts.watcher().getBytes(UTF_8));
    store.makeFolder(new RelativePath(RunFolder.LOGS));

    Run run = new Run(stored, manifest, records);
    List<Recorded<ShardManifest>> shards = plan.shards().stream().map(run::draft).toList();
    RunnerException.valueOrThrow(
        ShardJoin.join(stored, records.draft(RunManifest.FORMAT, RUN, manifest), shards));
    store.map(shards, run::write);
    records.create(RunManifest.FORMAT, RUN, manifest);
    return Optional.of(run);
  }

  public static Run open(StoredPlan stored, Store store) throws RunnerException {
    Records records = new Records(store);
    Recorded<RunManifest> manifest = records.require(RunManifest.FORMAT, RUN);
    if (!store.exists(ORIGIN)) {
      throw RunnerException.of(
              Code.RUN_FOREIGN, "`{}` was not submitted by Plumbline", stored.plan().runId())
          .help("follow it with the tool that submitted it; `plumb verify` can audit it");
    }
    if (!manifest.value().resolvedPlan().equals(stored.reference())) {
      throw RunnerException.of(
              Code.PLAN_REFERENCE, "the run's plan is not the one that it was submitted with")
          .help("restore `{}`", stored.reference().path());
    }
    return new Run(stored, manifest.value(), records);
  }

  public ResolvedPlan plan() {
    return stored.plan();
  }

  public Store store() {
    return records.store();
  }

  public JobNames names() {
    return JobNames.of(stored, manifest.createdAt());
  }

  /** The plan's builder, from wherever the plan keeps it. */
  public Node builder() throws RunnerException {
    ResolvedBuilder builder = plan().builder();
    return builder.inline() != null
        ? builder.inline()
        : Json.parse(cited(requireNonNull(builder.source()))).orElseThrow();
  }

  /** The run's copies of its extra packages. */
  public List<ArtifactReference> wheels() throws RunnerException {
    return dependencies().wheels();
  }

  public DependencyLock dependencies() throws RunnerException {
    return Json.bind(DependencyLock.SHAPE, cited(plan().client().dependencyLock())).orElseThrow();
  }

  /** Fails if a copy of the recipe's code has changed. */
  public void requireCode() throws RunnerException {
    for (ArtifactReference module : plan().builder().code(plan().folder())) {
      var _ = cited(module);
    }
  }

  /** The bytes of a file in the run's folder that the plan refers to. */
  public byte[] cited(ArtifactReference file) throws RunnerException {
    return records
        .bytes(plan().folder().relativize(file.path()).orElseThrow(), Limits.PLAN.bytes())
        .filter(bytes -> Sha256.of(bytes).equals(file.sha256()))
        .orElseThrow(() ->
            RunnerException.of(
                    Code.INPUT_DIGEST, "`{}` is not the file that the plan cites", file.path())
                .help("restore it from a copy"));
  }

  /** The proof of a shard's winner, or the damage that prevents it. A failed read is no damage. */
  public Result<VerifiedWinner> winner(ShardId shard, @Nullable Recorded<AttemptManifest> success)
      throws RunnerException {
    Result<VerifiedWinner> proof = proofs().winner(shard, success);
    if (proof.diagnostics().stream().anyMatch(each -> each.code() == Code.UNAVAILABLE)) {
      RunnerException.valueOrThrow(proof);
    }
    return proof;
  }

  public Proofs proofs() {
    return new Proofs(store().view(), stored);
  }

  private Recorded<ShardManifest> draft(PlannedShard shard) {
    return records.draft(
        ShardManifest.FORMAT,
        RunFolder.of(shard.shardId()).resolve(RunFolder.SHARD),
        new ShardManifest(
            plan().runId(),
            shard.shardId(),
            manifest.createdAt(),
            shard.shardIndex(),
            shard.recordRange(),
            shard.resumeWorkspace(),
            shard.inputPartition()));
  }

  private boolean write(Recorded<ShardManifest> shard) throws RunnerException {
    RelativePath folder = RunFolder.of(shard.value().shardId());
    AbsolutePath seed = plan().invocation().effectiveInputBindings().seedPath();
    store().makeFolder(folder.resolve(RunFolder.ATTEMPTS));
    if (seed != null) {
      store()
          .create(
              folder.resolve(RunFolder.INPUT_PARTITION),
              Canonical.PRETTY.bytes(
                  InputPartition.SHAPE.write(
                      new InputPartition(shard.value().recordRange(), seed))));
    }
    return store().create(folder.resolve(RunFolder.SHARD), shard.source().bytes());
  }
}
