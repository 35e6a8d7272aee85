package dev.plumbline.compiler;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.checks.BuilderShape;
import dev.plumbline.checks.Checks;
import dev.plumbline.checks.ConditionChecks;
import dev.plumbline.checks.NotSecret;
import dev.plumbline.checks.SecretScan;
import dev.plumbline.checks.TextChecks;
import dev.plumbline.config.BuilderInput;
import dev.plumbline.config.Catalog;
import dev.plumbline.config.RunConfig;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.plan.Selection;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Conditions;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Strictness;
import dev.plumbline.text.Spelling;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The user's files, parsed and linked together, but not yet checked against each other. This type
 * is public only so that the runner can inspect what a run names. It is not part of the API.
 */
public record Draft(RunConfig run, Selection selection, Intent intent) {
  /** {@code folder} is the run file's folder, used in place of the lock's {@code source_root}. */
  public static Draft withoutLock(
      Authored files, @Nullable AbsolutePath folder, Options options, Findings findings) {
    return read(
        Loader.authored(files.run(), findings),
        files,
        Site.withoutLock(folder, options),
        options,
        findings);
  }

  /**
   * A profile by itself, with a minimal placeholder run that asks for one node and its GPUs. A
   * finding in the unnamed file is about that placeholder run.
   */
  public static Draft ofProfile(Source catalog, Options options, Findings findings) {
    ProfileChoice choice =
        ProfileChoice.from(
            bind(
                Loader.authored(catalog, findings),
                Catalog.SHAPE,
                new SecretScan(NotSecret.NOTHING, findings)),
            Site.withoutLock(null, options),
            options,
            findings);
    Located<RunConfig> run = new Located<>(RunConfig.SHAPE.example(), Place.nowhere());
    return of(
        run,
        choice,
        null,
        choice.profile().value().gpusPerNode().orIfAuto(1),
        Site.withoutLock(null, options),
        options,
        findings);
  }

  /** Scans another file for secrets, using the run file's {@code not_secret} list. */
  public SecretScan secretScan(Findings findings) {
    return new SecretScan(new NotSecret(requireNonNullElse(run.notSecret(), List.of())), findings);
  }

  /**
   * Resolves the values that depend on the conditions, and applies every rule about the run itself.
   */
  public Draft check(Conditions conditions, Findings findings) {
    Intent settled = ConditionChecks.settle(intent, conditions, findings);
    Checks.all(settled, findings);
    ConditionChecks.run(settled, conditions, findings);
    return new Draft(run, selection, settled);
  }

  /** {@code root} is the run file, parsed. */
  static Draft read(Place root, Authored files, Site site, Options options, Findings findings) {
    SecretScan secrets = new SecretScan(NotSecret.in(root), findings);
    Located<RunConfig> run = bind(root, RunConfig.SHAPE, secrets);
    ProfileChoice choice =
        files.catalog() == null
            ? ProfileChoice.builtIn(site, options, files.run().name(), findings)
            : ProfileChoice.from(
                bind(Loader.authored(files.catalog(), findings), Catalog.SHAPE, secrets),
                site,
                options,
                findings);
    Builder builder = builder(run.part("builder", RunConfig::builder), files.neighbours(), secrets);
    if (builder != null) {
      secrets.builder(builder.root());
    }
    int gpus =
        run.value().deployments().isEmpty()
            ? 0
            : choice.profile().value().gpusPerNode().orIfAuto(1);
    return of(run, choice, builder, gpus, site, options, findings);
  }

  private static Draft of(
      Located<RunConfig> run,
      ProfileChoice choice,
      @Nullable Builder builder,
      int gpus,
      Site site,
      Options options,
      Findings findings) {
    RunConfig config = run.value();
    Intent intent =
        new Intent(
            run.part("invocation", RunConfig::invocation),
            run.part("client", RunConfig::client),
            run.at("deployments"),
            run.items("deployments", RunConfig::deployments),
            run.part("array_tasks", RunConfig::arrayTasks),
            run.part("submission", RunConfig::submission),
            config.retry(),
            config.output() == null ? null : new Located<>(config.output(), run.at("output")),
            builder,
            builder == null ? null : BuilderShape.aliases(builder, findings),
            choice.profile(),
            new Located<>(gpus, choice.profile().at("gpus_per_node")),
            config.deployments().stream().map(each -> each.topology().tensorParallelOr(1)).toList(),
            site.sourceRoot(),
            options.runId());
    return new Draft(config, choice.selection(), intent);
  }

  private static <T> Located<T> bind(Place root, Shape<T> shape, SecretScan secrets) {
    Findings findings = secrets.findings();
    secrets.check(root);
    TextChecks.refuseInterpolation(root, findings);
    return shape.read(root, Strictness.AUTHORED, findings);
  }

  private static @Nullable Builder builder(
      Located<BuilderInput> input, Authored.Neighbours neighbours, SecretScan secrets) {
    Findings findings = secrets.findings();
    LocalPath source = input.value().source();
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
    if (source == null) {
      return BuilderShape.read(input.at("inline"), findings);
    }
    if (!findings.isValid(input.at("source"))) {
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
    Place root = Loader.authored(((Authored.Found) opened).source(), findings);
    secrets.check(root);
    Shapes.ANY_OBJECT.read(root, Strictness.AUTHORED, findings);
    return BuilderShape.read(root, findings);
  }
}
