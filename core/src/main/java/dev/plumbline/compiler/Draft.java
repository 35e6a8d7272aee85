package dev.plumbline.compiler;

import dev.plumbline.checks.BuilderShape;
import dev.plumbline.checks.TextChecks;
import dev.plumbline.config.BuilderInput;
import dev.plumbline.config.Catalog;
import dev.plumbline.config.RunConfig;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.plan.Selection;
import dev.plumbline.resolve.Builder;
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

/** The authored files, read and tied together, and not yet checked against each other. */
record Draft(RunConfig run, Selection selection, Intent intent) {
  static Draft read(Authored files, Site site, Options options, Findings findings) {
    Located<RunConfig> run = bind(files.run(), RunConfig.SHAPE, findings);
    ProfileChoice choice =
        files.catalog() == null
            ? ProfileChoice.builtIn(site, options, files.run().name(), findings)
            : ProfileChoice.from(
                bind(files.catalog(), Catalog.SHAPE, findings), site, options, findings);
    Builder builder =
        builder(run.part("builder", RunConfig::builder), files.neighbours(), findings);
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
            site.gpusPerNode(choice.profile(), !config.deployments().isEmpty(), findings),
            site.sourceRoot(),
            options.runId());
    return new Draft(config, choice.selection(), intent);
  }

  private static <T> Located<T> bind(Source file, Shape<T> shape, Findings findings) {
    Place root = Loader.authored(file, findings);
    TextChecks.refuseCredentials(root, findings);
    TextChecks.refuseInterpolation(root, findings);
    return shape.read(root, Strictness.AUTHORED, findings);
  }

  private static @Nullable Builder builder(
      Located<BuilderInput> input, Authored.Neighbours neighbours, Findings findings) {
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
    if (!findings.trusts(input.at("source"))) {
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
    TextChecks.refuseCredentials(root, findings);
    Shapes.ANY_OBJECT.read(root, Strictness.AUTHORED, findings);
    return BuilderShape.read(root, findings);
  }
}
