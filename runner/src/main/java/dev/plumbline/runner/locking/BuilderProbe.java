package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.draft.Draft;
import dev.plumbline.config.ArrayTasks;
import dev.plumbline.config.Invocation;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Location;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.lock.Pin;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.KeyOrder;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Mentions;
import dev.plumbline.resolve.Shards;
import dev.plumbline.runner.locking.python.Worker;
import dev.plumbline.runner.project.inputs.SeedFile;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Validates the builder with Data Designer itself, and reports the findings on the builder's lines.
 */
final class BuilderProbe {
  static final String CHECK = "Data Designer's validation";
  private static final String REHEARSAL = "the rehearsal";

  private BuilderProbe() {}

  static void check(
      ProbeContext context,
      Draft draft,
      ClientProbe client,
      InputProbe inputs,
      MentionProbe mentions,
      @Nullable LockedRecipe recipe) {
    Intent intent = context.intent();
    Builder builder = intent.builder();
    // Data Designer would only repeat the errors already found, or fail because of them.
    if (builder == null
        || !(builder.body().node() instanceof Node.Mapping config)
        || !canBeValidated(builder, context.findings())) {
      return;
    }
    Optional<AbsolutePath> seed = intent.seedOnDisk().map(Located::value);
    Optional<Pin> pin = seed.map(path -> inputs.pins().get(path.text()));
    boolean readsSeed = !builder.seed().isSet() || pin.isPresent();
    if (!readsSeed) {
      context.skip("the columns that templates use", "the seed cannot be read here");
      context.skip(REHEARSAL, "the seed cannot be read here");
    }
    Node.Mapping bound =
        readsSeed
            ? seed.map(path -> builder.withSeed(path)).orElse(config)
            : config.without("seed_config");
    List<Optional<Pin>> assets =
        Mentions.of(intent).stream()
            .filter(Mention.Asset.class::isInstance)
            .map(asset -> Optional.ofNullable(mentions.pins().get(asset.key())))
            .toList();
    boolean readsAssets = assets.stream().allMatch(Optional::isPresent);
    if (readsSeed && !readsAssets) {
      context.skip(REHEARSAL, "the managed assets cannot be read here");
    }
    PromptLengths lengths = new PromptLengths(context, builder, inputs);
    Node request =
        Node.Mapping.EMPTY
            .with("builder", bound)
            .with("key_order", requireNonNullElse(KeyOrder.of(builder), Node.Mapping.EMPTY))
            .with(
                "seed_files",
                Node.of(
                    builder.seed().isSet() ? inputs.seedFiles() : List.of(), SeedFile.SHAPE::write))
            .with("reads_seed", Node.of(readsSeed))
            .with("reads_assets", Node.of(readsAssets))
            .with("is_sound", Node.of(context.findings().isValid(builder.root())))
            .with(
                "engine",
                Words.of(intent.invocation().value().runConfig().value().jinjaRenderingEngine()))
            .with("managed_assets", intent.managedAssets().text())
            .with("records", Node.of(intent.invocation().value().numRecords()))
            .with(
                "seed_rows",
                Node.of(seed.map(path -> inputs.seedRows().get(path.text())).orElse(0L)))
            .with("rooms", lengths.rooms())
            .with("chat_templates", ChatTemplates.of(context, builder, inputs))
            .with("shards", Node.of(intent.arrayTasks().value().count()))
            .with("cuts_batches", Node.of(cutsBatches(intent)))
            .with(
                "deployed",
                Node.of(intent.deployments(), each -> Node.of(each.value().modelAlias())))
            .with(
                "recipe",
                recipe == null
                    ? Node.Null.VALUE
                    : recipe
                        .code()
                        .withCopies(
                            name -> requireNonNull(recipe.code().modules().get(name)).path()))
            .with("wheels", client.wheelPaths());
    context.progress().accept("validating the builder with Data Designer");
    try {
      Worker worker = client.worker(context.host());
      String question =
          "validate "
              + client.runtime().runtimeSha256()
              + (recipe == null ? "" : recipe.code().modules().toString())
              + pin
              + assets
              + Sha256.of(Canonical.COMPACT, request);
      RunnerException.Work<Node.Mapping> ask = () -> (Node.Mapping) worker.ask("validate", request);
      // Errors are never cached: the cause may be fixed somewhere that the cache key does not
      // cover, such as a plugin.
      Node reply =
          context.purpose() == Purpose.UPDATE
              ? ask.run()
              : context
                  .cache()
                  .getOrCompute(
                      question,
                      Worker.sources(context.host()),
                      Shapes.ANY_OBJECT,
                      ask,
                      answer ->
                          answer.get("error") == null
                              && Json.items(answer.get("faults")).stream()
                                  .noneMatch(BuilderProbe::isError));
      if (reply.get("error") != null) {
        RecipeProbe.report(
            requireNonNull(reply.get("error")), requireNonNull(draft.recipe()).place(), context);
      }
      if (reply.get("unloaded") != null) {
        context.skip("the columns that templates use", "the builder does not load");
      }
      Json.items(reply.get("faults")).forEach(fault -> report(fault, builder, context));
      Json.items(reply.get("left_out"))
          .forEach(step ->
              context.skip(
                  Words.fill("the rehearsal of `{}`", requireNonNull(step.string("name"))),
                  "{}",
                  requireNonNull(step.string("reason"))));
      lengths.check(Json.items(reply.get("prompts")));
    } catch (RunnerException exception) {
      context.findings().add(exception.toDiagnostic(""));
    }
  }

  /** Whether a shard ends within one of the batches that a single plain run would have. */
  private static boolean cutsBatches(Intent intent) {
    Invocation invocation = intent.invocation().value();
    ArrayTasks tasks = intent.arrayTasks().value();
    long batch = invocation.runConfig().value().bufferSize();
    return IntStream.range(1, tasks.count())
        .anyMatch(
            shard -> Shards.range(invocation.numRecords(), tasks, shard).startIndex() % batch != 0);
  }

  /** Drops Plumbline's own warnings about a template that Data Designer has refused. */
  static List<Diagnostic> withoutGuesses(List<Diagnostic> all) {
    List<Location> refused =
        all.stream()
            .filter(each -> each.code() == Code.BUILDER_INVALID)
            .map(Diagnostic::location)
            .toList();
    return all.stream()
        .filter(each -> each.code() != Code.COLUMN_SELF || !refused.contains(each.location()))
        .toList();
  }

  /** An error inside one column or model does not stop the others from being checked. */
  private static boolean canBeValidated(Builder builder, Findings findings) {
    return !builder.columns().items().isEmpty()
        && findings.isValid(builder.body().at(""))
        && findings.isValid(builder.columns().at(Integer.MAX_VALUE))
        && builder.columns().items().stream().allMatch(column -> column.at("name").string() != null)
        && builder.models().items().stream()
            .allMatch(model -> model.node() instanceof Node.Mapping);
  }

  private static boolean isError(Node fault) {
    return Json.isTrue(fault.get("is_error"));
  }

  private static void report(Node fault, Builder builder, ProbeContext context) {
    Intent intent = context.intent();
    Findings findings = context.findings();
    if (fault.get("seed") != null) {
      findings
          .report(
              isError(fault) ? Code.SEED_FILE : Code.SEED_DOUBTFUL,
              intent.seedOnDisk().orElseThrow().place(),
              "{}",
              String.valueOf(fault.string("message")))
          .help(
              isError(fault)
                  ? "fix the seed: all values of a column need one type"
                  : "if it is a row, add a line with the names above it");
      return;
    }
    Place place = builder.body();
    for (Node step : Json.items(fault.get("path"))) {
      place =
          step instanceof Node.Int item && place.node() instanceof Node.Sequence
              ? place.at(item.value().intValue())
              : place.at(((Node.Scalar) step).text());
    }
    String help = requireNonNullElse(fault.string("help"), "");
    Optional<Place> inCode =
        Optional.ofNullable(fault.string("file"))
            .flatMap(file ->
                SourceLines.at(context.host(), Path.of(file), Json.number(fault.get("line"))));
    Place model =
        intent.deployments().stream()
            .filter(each -> each.value().modelAlias().equals(fault.string("deployment")))
            .findFirst()
            .map(each -> each.at("model"))
            .orElseGet(Place::nowhere);
    findings
        .report(
            fault.string("code") != null
                ? Code.valueOf(requireNonNull(fault.string("code")).toUpperCase(Locale.ROOT))
                : isError(fault)
                    ? Code.BUILDER_INVALID
                    : fault.get("seed_values") != null ? Code.SEED_DOUBTFUL : Code.BUILDER_DOUBTFUL,
            inCode.orElse(place),
            "{}",
            requireNonNullElse(fault.string("message"), ""))
        .atWord(requireNonNullElse(fault.string("word"), ""))
        .showing(inCode.isPresent() ? place : Place.nowhere(), "this is the column")
        .showing(model, "this is the model")
        .given(place)
        .help(
            "{}", help.isEmpty() ? "change it as that says; the words are Data Designer's" : help);
  }
}
