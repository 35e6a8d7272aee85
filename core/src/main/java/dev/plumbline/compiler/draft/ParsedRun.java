package dev.plumbline.compiler.draft;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.checks.Checks;
import dev.plumbline.checks.EnvironmentChecks;
import dev.plumbline.checks.invariants.BuilderShape;
import dev.plumbline.checks.invariants.TextChecks;
import dev.plumbline.checks.policy.Allow;
import dev.plumbline.checks.secrets.NotSecret;
import dev.plumbline.checks.secrets.SecretScan;
import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.Stage;
import dev.plumbline.config.BuilderInput;
import dev.plumbline.config.Catalog;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.Output;
import dev.plumbline.config.RecipeName;
import dev.plumbline.config.RunConfig;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.plan.Selection;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.KeyOrder;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.resolve.RecipeRequest;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Strictness;
import dev.plumbline.text.Spelling;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The user's files, parsed and linked together, but not yet checked against each other.
 *
 * @param recipe the recipe's file, if the builder is one. The intent then has no builder before
 *     {@link #withBuilder}
 */
public record ParsedRun(
    RunConfig run,
    Selection selection,
    Intent intent,
    NotSecret notSecret,
    @Nullable Located<Source> recipe,
    @Nullable Stage stage) {
  /** {@code folder} is the run file's folder, used in place of the lock's {@code source_root}. */
  public static ParsedRun withoutLock(
      Authored files, @Nullable AbsolutePath folder, Options options, Findings findings) {
    return read(
        files.root(options, findings),
        files,
        SubmitMachine.withoutLock(folder, options),
        options,
        findings);
  }

  /**
   * A profile by itself, with a minimal placeholder run that asks for one node and its GPUs. A
   * finding in the unnamed file is about that placeholder run.
   */
  public static ParsedRun ofProfile(Source catalog, Options options, Findings findings) {
    ProfileChoice choice =
        ProfileChoice.from(
            bind(
                Loader.authored(catalog, findings),
                Catalog.SHAPE,
                new SecretScan(NotSecret.NOTHING, findings)),
            SubmitMachine.withoutLock(null, options),
            options,
            findings);
    Located<RunConfig> run = new Located<>(RunConfig.SHAPE.example(), Place.nowhere());
    return of(
        run,
        choice,
        null,
        choice.profile().value().gpusPerNode().orIfAuto(1),
        SubmitMachine.withoutLock(null, options),
        options,
        findings);
  }

  /** Scans another file for secrets, using the run file's {@code not_secret} list. */
  public SecretScan secretScan(Findings findings) {
    return new SecretScan(notSecret, findings);
  }

  /**
   * Resolves the values that depend on the environment, and applies every rule about the run
   * itself.
   */
  public ParsedRun check(ObservedEnvironment observed, Options options, Findings findings) {
    Intent settled = EnvironmentChecks.settle(intent, observed, options.keptSizes(), findings);
    Checks.all(settled, observed.hasPins(), findings);
    EnvironmentChecks.run(settled, observed, findings);
    return new ParsedRun(run, selection, settled, notSecret, recipe, stage);
  }

  /** Adds the builder that the recipe gave. */
  public ParsedRun withBuilder(LockedRecipe locked, Findings findings) {
    Source file = requireNonNull(recipe).value();
    Node ordered =
        KeyOrder.restore(
            requireNonNullElse(locked.keyOrder(), Node.Mapping.EMPTY),
            new Builder(Place.root(file, locked.builder())));
    Place root = StageView.builder(RecipeLines.of(file, ordered), stage, findings);
    SecretScan secrets = secretScan(findings);
    secrets.check(root);
    Builder builder = BuilderShape.read(root, findings);
    if (builder == null) {
      return this;
    }
    secrets.builder(root);
    return new ParsedRun(
            run,
            selection,
            intent.withBuilder(builder, BuilderShape.aliases(builder, findings)),
            notSecret,
            recipe,
            stage)
        .narrowed(findings);
  }

  /** Empty unless the builder is a recipe, and the run file's folder is known. */
  public Optional<RecipeRequest> recipeRequest() {
    return RecipeRequest.of(
        run,
        intent,
        stage == null ? null : (Integer) (stage.ofRecipe().isEmpty() ? 0 : stage.index()));
  }

  /** A stage starts only the deployments that its builder uses. */
  private ParsedRun narrowed(Findings findings) {
    if (stage == null || intent.aliases() == null) {
      return this;
    }
    Place perSeedRow = intent.invocation().at(Invocation.PER_SEED_ROW);
    if (run.invocation().leavesCountToSeed() && !requireNonNull(intent.builder()).seed().isSet()) {
      findings
          .report(
              Code.MISSING_KEY,
              perSeedRow,
              "the first stage has neither a seed nor `invocation.num_records`")
          .given(intent.seedPathPlace())
          .help("give it one of them");
    }
    RunConfig own = run.serving(intent.aliases().value());
    return new ParsedRun(
        own,
        selection,
        intent.serving(own.invocation(), intent.aliases().value()),
        notSecret,
        recipe,
        stage);
  }

  /** {@code root} is the run file, parsed. */
  public static ParsedRun read(
      Place root, Authored files, SubmitMachine machine, Options options, Findings findings) {
    SecretScan secrets = new SecretScan(NotSecret.in(root), findings);
    Located<RunConfig> run = bind(root, RunConfig.SHAPE, secrets);
    Allow.apply(root, findings);
    if (options.use() == Options.Use.COMPARE) {
      findings.tolerate();
    }
    if (options.use() != Options.Use.RUN) {
      findings.allow(Code.LOCAL_ONE_NODE); // Reused rows may leave some deployments idle.
    }
    ProfileChoice choice =
        files.catalog() == null
            ? ProfileChoice.builtIn(machine, options, files.run().name(), findings)
            : ProfileChoice.from(
                bind(Loader.authored(files.catalog(), findings), Catalog.SHAPE, secrets),
                machine,
                options,
                findings);
    Located<BuilderInput> input = run.part("builder", RunConfig::builder);
    Source file = file(input, files.neighbours(), findings);
    boolean isRecipe = input.value().recipe().isPresent();
    Builder builder = isRecipe ? null : builder(input, file, options.stage(), secrets);
    if (builder != null) {
      secrets.builder(builder.root());
    }
    int gpus =
        run.value().deployments().stream().allMatch(Deployment::isExternal)
            ? 0
            : choice.profile().value().gpusPerNode().orIfAuto(1);
    ParsedRun draft = of(run, choice, builder, gpus, machine, options, findings);
    return isRecipe && file != null
        ? new ParsedRun(
            draft.run,
            draft.selection,
            draft.intent,
            draft.notSecret,
            new Located<>(file, input.at("source")),
            draft.stage)
        : draft.narrowed(findings);
  }

  private static ParsedRun of(
      Located<RunConfig> run,
      ProfileChoice choice,
      @Nullable Builder builder,
      int gpus,
      SubmitMachine machine,
      Options options,
      Findings findings) {
    RunConfig config = run.value();
    List<Located<Deployment>> all = run.items("deployments", RunConfig::deployments);
    List<Located<Deployment>> started =
        all.stream().filter(each -> !each.value().isExternal()).toList();
    Intent intent =
        new Intent(
            run.part("invocation", RunConfig::invocation),
            run.part("client", RunConfig::client),
            run.at("deployments"),
            started,
            all.stream().filter(each -> each.value().isExternal()).toList(),
            run.part("array_tasks", RunConfig::arrayTasks),
            run.part("submission", RunConfig::submission),
            config.retry(),
            run.part("keep", RunConfig::keep),
            output(run, options.stage()),
            builder,
            builder == null ? null : BuilderShape.aliases(builder, findings),
            choice.profile(),
            new Located<>(gpus, choice.profile().at("gpus_per_node")),
            started.stream().map(each -> each.value().topology().tensorParallelOr(1)).toList(),
            machine.sourceRoot(),
            options.runId(),
            null);
    return new ParsedRun(
        config, choice.selection(), intent, NotSecret.in(run.place()), null, options.stage());
  }

  /** With all that the merge is to do. Null if the run leaves it all to the defaults. */
  private static @Nullable Located<Output> output(Located<RunConfig> run, @Nullable Stage stage) {
    Output written = requireNonNullElse(run.value().output(), Output.DEFAULT);
    Output whole =
        written.with(
            written
                .shaping()
                .with(run.value().expand(), stage == null ? List.of() : stage.earlier()));
    return run.value().output() == null && whole.equals(written)
        ? null
        : new Located<>(whole, run.at("output"));
  }

  private static <T> Located<T> bind(Place root, Shape<T> shape, SecretScan secrets) {
    Findings findings = secrets.findings();
    secrets.check(root);
    TextChecks.refuseInterpolation(root, findings);
    return shape.read(root, Strictness.AUTHORED, findings);
  }

  private static @Nullable Builder builder(
      Located<BuilderInput> input,
      @Nullable Source file,
      @Nullable Stage stage,
      SecretScan secrets) {
    Findings findings = secrets.findings();
    for (String key : List.of("arguments", "seed_readers")) {
      if (input.at(key).isSet()) {
        findings
            .report(
                Code.RECIPE_ARGUMENT,
                input.at(key),
                "`{}` is for a Python recipe, and this builder is not one",
                key)
            .atKey()
            .given(input.at("source"))
            .help("remove it, or give a `.py` file as `source`");
      }
    }
    if (file == null) {
      return input.value().source() == null
          ? BuilderShape.read(input.at("inline"), findings)
          : null;
    }
    Place root = StageView.builder(Loader.authored(file, findings), stage, findings);
    secrets.check(root);
    Shapes.ANY_OBJECT.read(root, Strictness.AUTHORED, findings);
    return BuilderShape.read(root, findings);
  }

  /** The file that {@code source} names. Null if there is none, or it cannot be used. */
  private static @Nullable Source file(
      Located<BuilderInput> input, Authored.Neighbours neighbours, Findings findings) {
    LocalPath source = input.value().recipe().map(RecipeName::file).orElse(input.value().source());
    if ((source == null) == (input.value().inline() == null)) {
      findings
          .report(
              Code.BUILDER_ONE_OF,
              input.place(),
              "`builder` has {}",
              source == null ? "neither `source` nor `inline`" : "both `source` and `inline`")
          .given(source == null ? List.of(input.place()) : List.of())
          .help("give one: the builder's file as `source`, or the builder itself as `inline`");
      return null;
    }
    if (source == null || !findings.isValid(input.at("source"))) {
      return null;
    }
    Authored.Opened opened = neighbours.open(source);
    if (opened instanceof Authored.Missing missing) {
      findings
          .report(
              Code.BUILDER_MISSING,
              input.at("source"),
              "the builder `{}` cannot be read: {}",
              source,
              missing.reason())
          .help(
              "{}",
              Spelling.didYouMean(source.lastPart(), missing.siblings())
                  .orElse("give the path of a readable file, starting from the run file's folder"));
      return null;
    }
    return ((Authored.Found) opened).source();
  }
}
