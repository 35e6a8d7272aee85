package dev.plumbline.compiler;

import static java.util.Objects.requireNonNull;

import dev.plumbline.checks.Checks;
import dev.plumbline.checks.invariants.FactChecks;
import dev.plumbline.checks.policy.DependencyChecks;
import dev.plumbline.checks.policy.ShapingChecks;
import dev.plumbline.checks.secrets.NotSecret;
import dev.plumbline.checks.secrets.SecretScan;
import dev.plumbline.compiler.draft.ParsedRun;
import dev.plumbline.compiler.draft.RecipeLookup;
import dev.plumbline.compiler.draft.SubmitMachine;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.GpusPerNode;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.Output;
import dev.plumbline.config.RunConfig;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.ColumnGraph;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedGraph;
import dev.plumbline.plan.Addresses;
import dev.plumbline.plan.Defaults;
import dev.plumbline.plan.DependencyLock;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.pool.FirstAssignment;
import dev.plumbline.resolve.Assembly;
import dev.plumbline.resolve.Defaulting;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.KeyOrder;
import dev.plumbline.resolve.LockedFacts;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.resolve.Provenance;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a run file, a profile and a lock into a plan. The same input gives the same bytes. */
public final class PlanCompiler {
  private static final List<String> NEED_A_LOCK =
      List.of("images", "providers", "pins", "dependencies", "cluster limits", "model fit");

  private PlanCompiler() {}

  /** The plan, or every independent error that prevents it. */
  public static Result<Compiled> compile(Authored files, Source lockFile, Options options) {
    return compile(files, lockFile, options, null);
  }

  /**
   * The same with rows of an earlier run. {@code reuse} must have been chosen for the plan that
   * these same files give without it.
   */
  public static Result<Compiled> compile(
      Authored files, Source lockFile, Options options, @Nullable Reuse reuse) {
    Findings findings = new Findings();
    Place run = files.root(options, findings);
    SecretScan secrets = new SecretScan(NotSecret.in(run), findings);
    Place lockRoot = Loader.json(lockFile, findings);
    // These two repeat the builder, which is scanned later by the rules for a builder.
    secrets.check(
        lockRoot.node() instanceof Node.Mapping whole
            ? Place.root(lockRoot.source(), whole.without("recipe", "column_graph"))
            : lockRoot);

    Lock stored = Lock.SHAPE.read(lockRoot, Strictness.AUTHORED, findings).value();
    Located<Lock> lock =
        new Located<>(options.stage() == null ? stored : options.stage().fill(stored), lockRoot);

    ObservedEnvironment observed = ObservedEnvironment.of(lock, findings);
    ParsedRun written =
        RecipeLookup.builder(
            ParsedRun.read(run, files, SubmitMachine.of(lock, options), options, findings),
            lock,
            findings);

    LockLookup.gpus(written.intent(), lock, findings);
    ParsedRun draft = written.check(observed, options, findings);
    LockedFacts facts = LockLookup.facts(draft.intent(), lock, observed, findings);
    FactChecks.check(draft.intent(), facts, findings);
    facts.providers().forEach(provider -> secrets.provider(provider.place()));
    DependencyChecks.check(draft.intent().client(), lock, findings);
    ShapingChecks.splitBy(
        draft.intent(),
        lock.part("origin_columns", each -> Optional.ofNullable(each.originColumns())),
        findings);
    return findings
        .result(() -> assemble(draft, facts, lock.value(), reuse))
        .then(compiled ->
            reuse == null
                ? Result.of(compiled)
                : ifStartable(compiled, draft.intent().reusing(reuse)));
  }

  /** Checks the deployments that a run with reused rows still starts. */
  private static Result<Compiled> ifStartable(Compiled compiled, Intent started) {
    Findings findings = new Findings();
    Checks.invariants(started, findings);
    return findings.hasErrors() ? findings.refusal() : Result.of(compiled);
  }

  /**
   * Applies every rule that needs no lock.
   *
   * @param folder the run file's folder, used in place of the lock's {@code source_root}
   */
  public static Checked check(Authored files, @Nullable AbsolutePath folder, Options options) {
    Findings findings = new Findings();
    ParsedRun draft =
        ParsedRun.withoutLock(files, folder, options, findings)
            .check(ObservedEnvironment.UNSEEN, options, findings);
    Intent intent = draft.intent();
    List<Checked.Skipped> skipped = new ArrayList<>();
    NEED_A_LOCK.forEach(check -> skipped.add(new Checked.Skipped(check, "there is no lock")));
    if (intent.profile().value().gpusPerNode() == GpusPerNode.Word.AUTO) {
      skipped.add(new Checked.Skipped("GPU counts", "there is no lock"));
    }
    if (draft.recipe() != null) {
      skipped.add(new Checked.Skipped("the recipe's builder", "there is no lock"));
    }
    return new Checked(findings.diagnostics(), skipped);
  }

  /**
   * Whether two plans describe the same run, even if compiled by different releases or on different
   * hosts.
   */
  public static boolean isSameRun(ResolvedPlan one, ResolvedPlan other) {
    return RunIds.work(one).equals(RunIds.work(other));
  }

  private static Compiled assemble(
      ParsedRun draft, LockedFacts facts, Lock lock, @Nullable Reuse reuse) {
    Defaults unset = Defaulting.of(draft.intent());
    Invocation bare = unset.clear(draft.intent().invocation().value());
    boolean hasDefaults = Defaulting.appliesTo(lock);
    Intent intent =
        draft
            .intent()
            .with(hasDefaults ? unset.fill(bare) : bare, withSplitBy(draft.intent(), lock));
    // Adding an entry to one of these lists, or moving a server, must not start another run.
    Node run =
        ((Node.Mapping) RunConfig.SHAPE.write(draft.run()))
            .without("not_secret", "allow")
            .with("invocation", Invocation.SHAPE.write(bare))
            .with(
                "deployments",
                Node.of(
                    draft.run().deployments(), each -> Deployment.SHAPE.write(each.withoutUrls())));
    Node builder = requireNonNull(requireNonNull(intent.builder()).root().node());
    Function<RunFolder, Node> dependencies =
        folder ->
            DependencyLock.SHAPE.write(
                DependencyLock.of(lock.dependencies(), lock.clientRuntime(), folder));
    Optional<ColumnGraph> graph =
        Optional.ofNullable(lock.columnGraph())
            .filter(locked ->
                locked.stepsSha256().equals(requireNonNull(intent.builder()).stepsDigest()))
            .map(LockedGraph::graph);
    Provenance provenance =
        new Provenance(
            draft.selection(),
            digest(run),
            dependencies.andThen(PlanCompiler::digest),
            digest(builder),
            draft.run().builder(),
            intent.relocatedSeed(),
            intent.seedPinKey(),
            KeyOrder.of(intent.builder()),
            lock.recipe() == null || draft.run().builder().recipe().isEmpty()
                ? null
                : lock.recipe().code(),
            graph.orElse(null),
            draft.run().notSecret(),
            hasDefaults ? draft.run().allow() : null,
            hasDefaults ? unset : Defaults.NONE,
            placed ->
                FirstAssignment.choose(
                    placed, graph.map(ColumnGraph::askedAliases).orElse(List.of())));
    Assembly assembly =
        reuse == null
            ? new Assembly(intent, facts, provenance)
            : new Assembly(
                intent.reusing(reuse), StartedFacts.of(intent, reuse, facts, lock), provenance);
    ResolvedPlan plan =
        assembly.plan(
            intent.runId() != null ? intent.runId() : RunIds.derive(draft.run().name(), assembly));

    Map<AbsolutePath, Node> documents = new TreeMap<>(Comparator.comparing(AbsolutePath::text));
    documents.put(plan.authoredConfig().path(), run);
    documents.put(plan.client().dependencyLock().path(), dependencies.apply(plan.folder()));
    if (plan.builder().source() != null) {
      documents.put(plan.builder().source().path(), builder);
    }
    return new Compiled(
        plan, Collections.unmodifiableMap(documents), Addresses.in(draft.run().deployments()));
  }

  /** Null unless the run leaves {@code split_by} to its default. */
  private static @Nullable Output withSplitBy(Intent intent, Lock lock) {
    return intent.shaping().lacksSplitBy()
        ? requireNonNull(intent.output())
            .value()
            .with(intent.shaping().splittingBy(requireNonNull(lock.originColumns())))
        : null;
  }

  private static Sha256 digest(Node document) {
    return Sha256.of(Canonical.PRETTY, document);
  }
}
