package dev.plumbline.runner.merge;

import static dev.plumbline.runner.merge.Markdown.block;
import static dev.plumbline.runner.merge.Markdown.blocks;
import static dev.plumbline.runner.merge.Markdown.code;
import static dev.plumbline.runner.merge.Markdown.section;
import static dev.plumbline.runner.merge.Markdown.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Keep;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.history.History;
import dev.plumbline.lock.Pin;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.protocol.HistoryReader;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Place;
import dev.plumbline.state.CollectionResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The sections of a dataset card that say how one run has made its rows.
 *
 * @param builderConfig without the site's facts
 */
record RunMethod(
    StoredPlan stored,
    Node builderConfig,
    CollectionResult result,
    History history,
    SiteFacts site) {
  private static final List<String> TEMPLATES = List.of("system_prompt", "prompt", "expr");
  private static final List<String> SETTINGS = List.of("scores", "output_format");

  static RunMethod of(Host host, Run run, CollectionResult result) throws RunnerException {
    SiteFacts site = SiteFacts.of(host, run.plan());
    return new RunMethod(
        run.stored(),
        site.outOfSettings(run.builder()),
        result,
        new HistoryReader(run.plan(), run.records()).read(),
        site);
  }

  Builder builder() {
    return new Builder(Place.root(Source.of("", ""), builderConfig));
  }

  /** The records that have become a row or a reject, or were filtered. */
  long records() {
    return stored.plan().records().length()
        - (result.kept() == null
            ? 0
            : result.kept().tally().notNeeded() - result.kept().tally().surplus());
  }

  /** {@code level} is that of their headings. */
  String sections(int level) {
    Builder builder = builder();
    Reuse reuse = stored.plan().reuse();
    return blocks(
        Stream.of(
            section(level, "Filtered records", filtered()),
            section(
                level,
                "Models",
                table(
                    List.of("Alias", "Model", "Version", "Parameters"),
                    builder.models().items().stream().map(this::model).toList())),
            section(level, "Reused rows", reuse == null ? "" : reused(reuse)),
            section(level, "Seed", seed(builder)),
            section(level, "Recipe", recipe()),
            section(
                level,
                "Columns",
                blocks(
                    Stream.concat(
                        builder.columns().items().stream().map(each -> column(level + 1, each)),
                        shapedColumns(level + 1)))),
            section(
                level,
                "Processors",
                blocks(builder.processors().stream().map(each -> processor(level + 1, each))))));
  }

  private Stream<String> shapedColumns(int level) {
    Shaping shaping = stored.plan().destination().shaping();
    return Stream.concat(
        shaping.expand().entrySet().stream()
            .map(each ->
                section(
                    level,
                    code(each.getKey()),
                    "Each item of this list has become a row."
                        + block("expand", site.outOfContent(each.getValue())))),
        Stream.of(
            section(
                level,
                code("messages"),
                shaping.messages().stream()
                    .map(each -> block(each.role(), site.outOfContent(each.content())))
                    .collect(Collectors.joining())
                    .strip())));
  }

  private String processor(int level, Place processor) {
    Node.Mapping settings =
        ((Node.Mapping) requireNonNull(processor.node())).without("name", "processor_type");
    return section(
        level,
        code(processor.at("name").spelling()),
        "Made with processor type %s.%s%s"
            .formatted(
                code(processor.at("processor_type").spelling()),
                result.generatedRecords() != null && !Builder.isBuiltInProcessor(processor)
                    ? " It may have run on the whole dataset, removed rows and added columns."
                    : "",
                settings.entries().isEmpty()
                    ? ""
                    : block("settings", Canonical.PRETTY.text(settings))));
  }

  private String filtered() {
    Keep keep = stored.plan().keep();
    CollectionResult.Kept kept = result.kept();
    if (kept == null || keep.rules().isEmpty()) {
      return "";
    }
    List<String> notes =
        new ArrayList<>(List.of("A record counts under the first rule that it failed."));
    if (keep.tries() > 1) {
      notes.add(
          "Its answers were made up to "
              + keep.tries()
              + " times, and the first that passed were kept.");
    }
    keep.unique()
        .forEach(rule ->
            notes.add(
                "Two values of "
                    + code(rule.column())
                    + " are alike from a similarity of "
                    + rule.similarity()
                    + "."));
    for (Keep.NotIn rule : keep.notIn()) {
      AbsolutePath file = stored.plan().pathOf(rule);
      notes.add(
          code(file.lastPart())
              + " has the "
              + describe(requireNonNull(stored.plan().extraInputs().pins().get(file.text())))
              + ".");
    }
    return String.join(" ", notes)
        + "\n\n"
        + table(
            List.of("Rule", "Removed"),
            keep.rules().stream()
                .map(rule ->
                    List.of(
                        code(rule.text()),
                        kept.tally().filtered().getOrDefault(rule.name(), 0L).toString()))
                .toList());
  }

  private List<String> model(Place config) {
    String alias = config.at("alias").spelling();
    Optional<Deployment> deployment = stored.plan().deploymentOf(alias);
    Optional<Reuse.IdleDeployment> idle =
        Stream.ofNullable(stored.plan().reuse())
            .flatMap(reuse -> reuse.idleDeployments().stream())
            .filter(each -> each.alias().equals(alias))
            .findFirst();
    return List.of(
        code(alias),
        code(
            deployment
                .map(each -> each.model().text())
                .or(() -> idle.map(Reuse.IdleDeployment::model))
                .map(RunMethod::withoutFolder)
                .orElse(config.at("model").spelling())),
        stored
            .plan()
            .startedFor(alias)
            .map(each -> pin(each.pinKey()))
            .or(() -> deployment.map(_ -> "on an external server, and not pinned"))
            .or(() -> idle.map(each -> describe(each.pin())))
            .orElse("hosted by " + code(config.at("provider").spelling())),
        config.at("inference_parameters").isSet()
            ? code(Canonical.COMPACT.text(requireNonNull(config.at("inference_parameters").node())))
            : "");
  }

  /** A name on the Hub keeps its owner. */
  private static String withoutFolder(String model) {
    return model.startsWith("/") || model.startsWith(".") ? SiteFacts.lastPart(model) : model;
  }

  private static String reused(Reuse reuse) {
    return "These values were copied from the run %s, whose plan has the SHA-256 %s. The totals above do not count their requests.\n\n"
            .formatted(code(reuse.runId().text()), code(reuse.source().sha256().hex()))
        + table(
            List.of("Column", "Values copied"),
            reuse.columns().stream()
                .map(column ->
                    List.of(code(column.name()), Long.toString(reuse.copiedValues(column.name()))))
                .toList());
  }

  private String recipe() {
    RecipeCode recipe = stored.plan().builder().recipe();
    return recipe == null
        ? ""
        : "%s of %s, with the arguments %s.\n\n"
                .formatted(code(recipe.function()), code(recipe.module()), code(arguments(recipe)))
            + table(
                List.of("Module", "SHA-256"),
                recipe.modules().entrySet().stream()
                    .map(each -> List.of(code(each.getKey()), code(each.getValue().sha256().hex())))
                    .toList());
  }

  private String arguments(RecipeCode recipe) {
    return Canonical.COMPACT.text(
        site.outOfArguments(
            Json.parse(recipe.arguments().getBytes(UTF_8)).orElse(Node.Mapping.EMPTY)));
  }

  private String seed(Builder builder) {
    ResolvedPlan plan = stored.plan();
    AbsolutePath bound = plan.invocation().effectiveInputBindings().seedPath();
    String key = bound != null ? bound.text() : plan.builder().seedPin();
    if (key == null) {
      return "";
    }
    boolean isShuffled =
        plan.seedLanes() != null
            || builder.seed().at("sampling_strategy").spelling().equals("shuffle");
    int uses = plan.invocation().authored().seedRowUses();
    return "%s, %s. Its rows are taken %s%s."
        .formatted(
            plan.destination().shaping().earlierStages().reversed().stream()
                .findFirst()
                .filter(stage -> !stage.isReviewed())
                .map(stage -> "The dataset of the stage " + code(stage.name().text()))
                .orElse(code(withoutFolder(key))),
            pin(key),
            isShuffled ? "in a random order" : "in order",
            uses == 1 ? "" : ", each for " + uses + " consecutive records");
  }

  private static String column(int level, Place column) {
    String facts =
        Stream.of("column_type", "sampler_type", "model_alias")
            .filter(key -> column.at(key).isSet())
            .map(key -> key.replace('_', ' ') + " " + code(column.at(key).spelling()))
            .collect(Collectors.joining(", "));
    StringBuilder text = new StringBuilder("Made with " + facts + ".");
    if (column.at("drop").node() instanceof Node.Bool drop && drop.value()) {
      text.append(" It is not in the dataset.");
    }
    for (String key : TEMPLATES) {
      String template = column.at(key).string();
      if (template != null) {
        text.append(block(key, template));
      }
    }
    for (String key : SETTINGS) {
      Node setting = column.at(key).node();
      if (setting != null && column.at(key).isSet()) {
        text.append(block(key, Canonical.PRETTY.text(setting)));
      }
    }
    return section(level, code(column.at("name").spelling()), text.toString());
  }

  private String pin(String key) {
    return describe(requireNonNull(requireNonNull(stored.plan().pins()).get(key)));
  }

  private static String describe(Pin pin) {
    return switch (pin) {
      case Pin.Commit(String commit) -> "commit " + code(commit);
      case Pin.Content(Sha256 digest) -> "content digest " + code(digest.hex());
    };
  }
}
