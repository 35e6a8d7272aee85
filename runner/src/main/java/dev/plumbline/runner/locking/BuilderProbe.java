package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.draft.ParsedRun;
import dev.plumbline.config.ArrayTasks;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.Keep;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Location;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.lock.LockedGraph;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.lock.Pin;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.KeyOrder;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Mentions;
import dev.plumbline.resolve.Shards;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import dev.plumbline.wire.BuilderText;
import dev.plumbline.wire.Fault;
import dev.plumbline.wire.Handover;
import dev.plumbline.wire.Nothing;
import dev.plumbline.wire.PythonCommands;
import dev.plumbline.wire.Rules;
import dev.plumbline.wire.Validate;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

  /** {@code graph} is null unless Data Designer has loaded the builder. */
  record Found(@Nullable LockedGraph graph, Handover handover) {
    static final Found NOTHING = new Found(null, Handover.UNKNOWN);
  }

  static Found check(
      ProbeContext context,
      ParsedRun draft,
      ClientProbe client,
      InputProbe inputs,
      MentionProbe mentions,
      @Nullable LockedRecipe recipe,
      Link link) {
    Intent intent = context.intent();
    Builder builder = intent.builder();
    // Data Designer would only repeat the errors already found, or fail because of them.
    if (builder == null
        || !(builder.body().node() instanceof Node.Mapping config)
        || !canBeValidated(builder, context.findings())) {
      return Found.NOTHING;
    }
    Optional<AbsolutePath> seed = intent.seedOnDisk().map(Located::value);
    Optional<Pin> pin = seed.map(path -> inputs.pins().get(path.text()));
    boolean isOpen = draft.stage() != null && draft.stage().isOpen();
    boolean readsSeed =
        isOpen
            ? requireNonNull(link.earlier()).rows() != null
            : !builder.seed().isSet() || pin.isPresent();
    if (!readsSeed) {
      String reason =
          isOpen
              ? "the columns of the stage before are not known until it has run"
              : "the seed cannot be read here";
      context.skip("the columns that templates use", reason);
      context.skip(REHEARSAL, reason);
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
    Validate request =
        new Validate(
            client.preparation(recipe),
            new BuilderText(bound, requireNonNullElse(KeyOrder.of(builder), Node.Mapping.EMPTY)),
            builder.seed().isSet() ? inputs.seedFiles() : List.of(),
            readsSeed,
            readsAssets,
            /* isSound= */ context.findings().isValid(builder.root()),
            Words.of(intent.invocation().value().runConfig().value().jinjaRenderingEngine()),
            intent.managedAssets(),
            intent.invocation().value().numRecords(),
            intent.invocation().value().seedRowUses(),
            seed.map(path -> inputs.seedRows().get(path.text())).orElse(0L),
            lengths.rooms(),
            ChatTemplates.of(context, builder, inputs),
            intent.arrayTasks().value().count(),
            cutsBatches(intent),
            intent.allDeployments().stream()
                .flatMap(each -> each.value().aliases().stream())
                .toList(),
            rules(intent, mentions, context.findings()),
            intent.invocation().value().runConfig().value().preserveDroppedColumns(),
            intent.shaping(),
            link.earlier(),
            link.hasNext(),
            /* convertedSeeds= */ null);
    context.progress().accept("validating the builder with Data Designer");
    try {
      PythonWorker.Answer<Validate.Reply> answer =
          validate(
              context,
              client,
              inputs,
              request,
              pin.toString() + assets + excluded(intent, mentions));
      Validate.Reply reply = answer.reply();
      if (reply == null) {
        Fault fault = requireNonNull(answer.fault());
        if (fault.inRecipe() == null) {
          throw RunnerException.of(Code.BUILDER_INVALID, "{}", fault.message())
              .help("{}", fault.help());
        }
        RecipeProbe.report(fault, requireNonNull(draft.recipe()).place(), context);
        return Found.NOTHING;
      }
      if (reply.graph() == null) {
        context.skip("the columns that templates use", "the builder does not load");
      }
      reply.findings().forEach(finding -> report(finding, builder, context));
      reply
          .leftOut()
          .forEach(step ->
              context.skip(Words.fill("the rehearsal of `{}`", step.name()), "{}", step.reason()));
      lengths.check(reply.prompts());
      return new Found(
          reply.graph() == null ? null : new LockedGraph(builder.stepsDigest(), reply.graph()),
          reply.handover());
    } catch (RunnerException exception) {
      context.findings().add(exception.toDiagnostic(""));
      return Found.NOTHING;
    }
  }

  /** A mistake that is known already is not reported again, so there are no rules then. */
  private static Rules rules(Intent intent, MentionProbe mentions, Findings findings) {
    return Rules.of(
        findings.isValid(intent.keep().place()) ? intent.keep().value() : Keep.ALL,
        rule ->
            intent
                .resolve(rule.path())
                .filter(path -> mentions.pins().containsKey(path.text()))
                .orElse(null));
  }

  private static List<Optional<Pin>> excluded(Intent intent, MentionProbe mentions) {
    return intent.keep().value().notIn().stream()
        .map(rule -> intent.resolve(rule.path()).map(path -> mentions.pins().get(path.text())))
        .toList();
  }

  /**
   * Errors are never cached: the cause may be fixed somewhere that the cache's key does not cover.
   * {@code pins} are those of the files that the worker reads.
   */
  private static PythonWorker.Answer<Validate.Reply> validate(
      ProbeContext context, ClientProbe client, InputProbe inputs, Validate request, String pins)
      throws RunnerException {
    PythonWorker worker = client.worker(context.host());
    RunnerException.Work<PythonWorker.Answer<Validate.Reply>> call =
        () -> worker.call(Validate.COMMAND, request.keepingSeedIn(inputs.convertedSeeds(context)));
    if (context.purpose() == Purpose.UPDATE) {
      return call.run();
    }
    List<Path> code = new ArrayList<>(PythonWorker.sources(context.host()));
    if (requireNonNull(context.intent().builder()).hasInstalledPlugins()) {
      // An edit to a plugin may change the graph.
      worker
          .ask(PythonCommands.PLUGIN_FILES, new Nothing())
          .files()
          .forEach(file -> code.add(Path.of(file)));
    }
    return context
        .cache()
        .getOrCompute(
            "validate "
                + client.runtime().runtimeSha256()
                + pins
                + Sha256.of(Canonical.COMPACT, Validate.COMMAND.request().write(request)),
            code,
            Validate.COMMAND
                .reply()
                .as(
                    reply -> new PythonWorker.Answer<>(reply, null),
                    answer -> requireNonNull(answer.reply())),
            call,
            answer ->
                answer.reply() != null
                    && answer.reply().findings().stream().noneMatch(Validate.Finding::isError));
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

  private static void report(Validate.Finding found, Builder builder, ProbeContext context) {
    Intent intent = context.intent();
    Findings findings = context.findings();
    if (found.about() == Validate.Subject.SEED_FILE) {
      findings
          .report(
              found.isError() ? Code.SEED_FILE : Code.SEED_DOUBTFUL,
              intent.seedOnDisk().orElseThrow().place(),
              "{}",
              found.message())
          .help(
              found.isError()
                  ? "fix the seed: all values of a column need one type"
                  : "if it is a row, add a line with the names above it");
      return;
    }
    boolean isKeep = found.about() == Validate.Subject.KEEP;
    boolean isShaping = found.about() == Validate.Subject.SHAPING;
    Place place =
        isKeep
            ? intent.keep().place()
            : isShaping ? requireNonNull(intent.keep().place().parent()) : builder.body();
    for (Object step : found.path()) {
      if ((isKeep || isShaping)
          && step instanceof Integer
          && !(place.node() instanceof Node.Sequence)) {
        continue; // One item stands in place of its list.
      }
      place =
          step instanceof Integer item && place.node() instanceof Node.Sequence
              ? place.at(item)
              : place.at(step.toString());
    }
    Optional<Place> inCode =
        Optional.ofNullable(found.file())
            .flatMap(file -> SourceLines.at(context.host(), Path.of(file), found.line()));
    Place model =
        intent.allDeployments().stream()
            .filter(each -> each.value().aliases().contains(found.deployment()))
            .findFirst()
            .map(each -> each.at("model"))
            .orElseGet(Place::nowhere);
    Code general =
        switch (found.about()) {
          case KEEP -> found.isError() ? Code.KEEP_RULE : Code.KEEP_DOUBTFUL;
          case SHAPING -> found.isError() ? Code.OUTPUT_SHAPE : Code.OUTPUT_DOUBTFUL;
          case SEED_FILE, SEED_VALUES ->
              found.isError() ? Code.BUILDER_INVALID : Code.SEED_DOUBTFUL;
          case BUILDER -> found.isError() ? Code.BUILDER_INVALID : Code.BUILDER_DOUBTFUL;
        };
    findings
        .report(
            requireNonNullElse(found.code(), general), inCode.orElse(place), "{}", found.message())
        .atWord(found.word())
        .showing(inCode.isPresent() ? place : Place.nowhere(), "this is the column")
        .showing(model, "this is the model")
        .given(place)
        .help(
            "{}",
            found.help().isEmpty()
                ? "change it as that says; the words are Data Designer's"
                : found.help());
  }
}
