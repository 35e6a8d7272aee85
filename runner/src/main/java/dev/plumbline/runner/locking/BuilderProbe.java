package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Location;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.Pin;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.KeyOrder;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Mentions;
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
import java.util.Optional;

/**
 * Validates the builder with Data Designer itself, and reports the findings on the builder's lines.
 */
final class BuilderProbe {
  static final String CHECK = "Data Designer's validation";
  private static final String REHEARSAL = "the rehearsal";

  private BuilderProbe() {}

  static void check(
      ProbeContext context,
      ClientRuntime runtime,
      List<Path> wheels,
      InputProbe inputs,
      MentionProbe mentions) {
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
            .with("wheels", Node.of(wheels, wheel -> Node.of(wheel.toString())));
    context.progress().accept("validating the builder with Data Designer");
    try {
      Worker worker = new Worker(context.host(), Path.of(runtime.pythonExecutable().text()));
      String question =
          "validate "
              + runtime.runtimeSha256()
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
                          Json.items(answer.get("faults")).stream()
                              .noneMatch(BuilderProbe::isError));
      if (reply.get("unloaded") != null) {
        context.skip("the columns that templates use", "the builder does not load");
      }
      Json.items(reply.get("faults"))
          .forEach(fault -> report(fault, intent, builder, context.findings()));
      Json.items(reply.get("left_out"))
          .forEach(name ->
              context.skip(
                  Words.fill("the rehearsal of `{}`", ((Node.Text) name).text()),
                  "plugins are not run before the job"));
      new PromptLengths(context, builder, inputs).check(Json.items(reply.get("prompts")));
    } catch (RunnerException exception) {
      context.findings().add(exception.toDiagnostic(""));
    }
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
    return fault.get("is_error") instanceof Node.Bool bool && bool.value();
  }

  private static void report(Node fault, Intent intent, Builder builder, Findings findings) {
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
    findings
        .report(
            isError(fault)
                ? Code.BUILDER_INVALID
                : fault.get("seed_values") != null ? Code.SEED_DOUBTFUL : Code.BUILDER_DOUBTFUL,
            place,
            "{}",
            requireNonNullElse(fault.string("message"), ""))
        .atWord(requireNonNullElse(fault.string("word"), ""))
        .given(place)
        .help(
            "{}", help.isEmpty() ? "change it as that says; the words are Data Designer's" : help);
  }
}
