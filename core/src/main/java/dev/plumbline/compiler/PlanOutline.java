package dev.plumbline.compiler;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.draft.ParsedRun;
import dev.plumbline.config.ArrayTasks;
import dev.plumbline.config.Client;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.Keep;
import dev.plumbline.config.Output;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Retry;
import dev.plumbline.config.RunConfig;
import dev.plumbline.config.Shaping;
import dev.plumbline.config.Submission;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Change;
import dev.plumbline.document.Node;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Defaulting;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.KeyOrder;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.shape.Findings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a run file or a plan asks for, in a form in which any two of them can be compared. */
public final class PlanOutline {
  private static final String BUILDER = "builder";
  private static final String KEY_ORDER = "builder key order";
  private static final String LOCKED = "locked";
  private static final String FOLDER = "the inputs' folder";

  private final Node.Mapping settings;
  private final Sha256 builderDigest;
  private final @Nullable Sha256 planDigest;

  private PlanOutline(Node.Mapping settings, Sha256 builderDigest, @Nullable Sha256 planDigest) {
    this.settings = settings;
    this.builderDigest = builderDigest;
    this.planDigest = planDigest;
  }

  public static PlanOutline of(StoredPlan stored) {
    ResolvedPlan plan = stored.plan();
    Node.Mapping settings =
        settings(
            plan.invocation().withoutDefaults().authored(),
            plan.client().authored(),
            plan.allDeployments(),
            plan.arrayTasks(),
            plan.submission(),
            plan.selectedProfile().profile(),
            plan.retry(),
            plan.keep(),
            plan.output() == null
                ? Output.DEFAULT
                : plan.output()
                    .authored()
                    .at(
                        plan.output().root().equals(plan.folder().mergeOutput())
                            ? null
                            : new AuthoredPath(plan.output().root().text())));
    settings =
        plan.sourceRoot() == null ? settings : settings.with(FOLDER, plan.sourceRoot().text());
    // A plan without pins keeps no order, so it has none to compare.
    if (plan.pins() != null) {
      settings =
          settings.with(
              KEY_ORDER, requireNonNullElse(plan.builder().keyOrder(), Node.Mapping.EMPTY));
    }
    Node.Mapping inline = plan.builder().inline();
    return new PlanOutline(
        (inline == null ? settings : settings.with(BUILDER, builder(inline)))
            .with(LOCKED, locked(plan)),
        plan.builder().contentSha256(),
        stored.digest());
  }

  /** Needs no lock. {@code folder} is the run file's folder. */
  public static Result<PlanOutline> of(
      Authored files, @Nullable AbsolutePath folder, Options options) {
    Findings findings = new Findings();
    ParsedRun draft =
        ParsedRun.withoutLock(files, folder, options, findings)
            .check(ObservedEnvironment.UNSEEN, options, findings);
    if (draft.recipe() != null) {
      findings
          .report(
              Code.LOCK_RECIPE,
              draft.recipe().place(),
              "a recipe has no builder to compare until it has been run")
          .help("save its plan with `plumb plan -o`, and compare that");
    }
    return Result.unlessErrors(
        findings.diagnostics().stream().filter(Diagnostic::isError).toList(),
        () -> of(draft.run(), draft.intent()));
  }

  private static PlanOutline of(RunConfig run, Intent intent) {
    Node builder = requireNonNull(requireNonNull(intent.builder()).root().node());
    Output output = intent.output() == null ? Output.DEFAULT : intent.output().value();
    Node.Mapping settings =
        settings(
            Defaulting.of(intent).clear(run.invocation()),
            run.client(),
            run.deployments().stream()
                .sorted(Comparator.comparing(Deployment::isExternal))
                .map(Deployment::withoutUrls)
                .toList(),
            run.arrayTasks(),
            run.submission().withDefaults(intent.jobOptions()),
            intent.profile().value(),
            run.retry(),
            run.keep(),
            output.at(
                intent
                    .resolve(output.root())
                    .map(root -> new AuthoredPath(root.text()))
                    .orElse(null)));
    if (intent.relocatedSeed() != null
        || intent.inputPaths().stream().anyMatch(path -> path.value().isRelative())) {
      settings = settings.with(FOLDER, intent.sourceRoot().value().orElseThrow().text());
    }
    return new PlanOutline(
        settings
            .with("name", run.name().text())
            .with(BUILDER, builder(builder))
            .with(KEY_ORDER, requireNonNullElse(KeyOrder.of(intent.builder()), Node.Mapping.EMPTY)),
        Sha256.of(Canonical.PRETTY, builder),
        null);
  }

  /**
   * Whether this outline identifies the content of its models and seeds. Only a plan's outline
   * does.
   */
  public boolean hasContents() {
    return planDigest != null;
  }

  /**
   * Compares the settings that both outlines know. The result is empty only if all of them are
   * equal.
   */
  public List<Difference> differencesTo(PlanOutline other) {
    List<Change> changes = new ArrayList<>();
    for (Change change : Change.between(settings, other.settings)) {
      if (!(change.before() == null && cannotKnow(change, other))
          && !(change.after() == null && other.cannotKnow(change, this))) {
        changes.add(change);
      }
    }
    if (!builderDigest.equals(other.builderDigest)
        && changes.stream().noneMatch(change -> change.path().getFirst().equals(BUILDER))) {
      changes.add(
          new Change(List.of(BUILDER), shortened(builderDigest), shortened(other.builderDigest)));
    }
    if (changes.isEmpty()
        && planDigest != null
        && other.planDigest != null
        && !planDigest.equals(other.planDigest)) {
      changes.add(
          new Change(List.of("digest"), shortened(planDigest), shortened(other.planDigest)));
    }
    return changes.stream().map(Difference::of).toList();
  }

  /**
   * A plan may contain only its builder's digest, and a run file leaves some settings to the lock.
   */
  private boolean cannotKnow(Change change, PlanOutline other) {
    boolean followsFromLock =
        change.path().equals(List.of("submission", "partition"))
            || change.path().equals(List.of("submission", "account"))
            || change.path().equals(List.of("output", "split_by"))
            || change.path().equals(List.of("invocation", "num_records"));
    return change.path().size() == 1
        || (followsFromLock && planDigest == null && other.planDigest != null);
  }

  private static Node.Mapping settings(
      Invocation invocation,
      Client client,
      List<Deployment> deployments,
      ArrayTasks tasks,
      Submission submission,
      Profile profile,
      @Nullable Retry retry,
      Keep keep,
      Output output) {
    Node.Mapping byAlias = Node.Mapping.EMPTY;
    for (Deployment deployment : deployments) {
      byAlias =
          byAlias.with(
              deployment.modelAlias(),
              ((Node.Mapping) Deployment.SHAPE.write(deployment))
                  .with("position", Node.of(byAlias.entries().size() + 1)));
    }
    return Node.Mapping.EMPTY
        .with("invocation", Invocation.SHAPE.write(invocation))
        .with("array_tasks", ArrayTasks.SHAPE.write(tasks))
        .with("deployments", byAlias)
        .with("client", Client.SHAPE.write(client))
        .with("submission", Submission.SHAPE.write(submission))
        .with("retry", Retry.SHAPE.write(requireNonNullElse(retry, Retry.DEFAULT)))
        .with("keep", Keep.SHAPE.write(keep))
        .with("output", Output.SHAPE.write(output))
        .with("expand", Shaping.EXPAND.write(output.shaping().expand()))
        .with("profile", Profile.SHAPE.write(profile));
  }

  private static Node locked(ResolvedPlan plan) {
    Node.Mapping images = Node.Mapping.EMPTY;
    for (ResolvedDeployment deployment : plan.deployments()) {
      if (deployment.image() != null) {
        images =
            images.with(
                deployment.authored().modelAlias(),
                shortened(deployment.image().locked().sha256()));
      }
    }
    Node.Mapping code = Node.Mapping.EMPTY;
    for (ArtifactReference module : plan.builder().code(plan.folder())) {
      code =
          code.with(
              plan.folder().relativize(module.path()).orElseThrow().text(),
              shortened(module.sha256()));
    }
    return code.with("pins", Pin.BY_INPUT.write(requireNonNullElse(plan.pins(), Map.of())))
        .with("extra_pins", Pin.BY_INPUT.write(plan.extraInputs().pins()))
        .with("images", images)
        .with("python", shortened(plan.client().runtime().runtimeSha256()))
        .with(
            "providers",
            named(
                Node.of(
                    requireNonNullElse(plan.hostedModelProviders(), List.of()),
                    HostedProvider.SHAPE::write),
                "name"))
        .with("build", shortened(plan.runtimeBundle().sha256()))
        .with("reuses", plan.reuse() == null ? "no run" : plan.reuse().runId().text())
        .with("run_id", plan.runId().text());
  }

  /** Keys columns and models by name, so that inserting one does not make all later ones differ. */
  private static Node builder(Node root) {
    Node.Mapping body = (Node.Mapping) requireNonNullElse(root.get(Builder.WRAPPER), root);
    return body.with("columns", named(body.get("columns"), "name"))
        .with("model_configs", named(body.get("model_configs"), "alias"));
  }

  private static Node named(@Nullable Node list, String key) {
    List<Node> items = list instanceof Node.Sequence sequence ? sequence.items() : List.of();
    return new Node.Mapping(
        items.stream()
            .map(item ->
                new Node.Entry(new Node.Text(String.valueOf(item.string(key)), Span.START), item))
            .toList(),
        Span.START);
  }

  private static Node shortened(Sha256 digest) {
    return Node.of(digest.hex().substring(0, 12));
  }
}
