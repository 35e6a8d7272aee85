package dev.plumbline.runner.merge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Keep;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.history.History;
import dev.plumbline.history.RunWarnings;
import dev.plumbline.history.Totals;
import dev.plumbline.journal.Account;
import dev.plumbline.lock.Distribution;
import dev.plumbline.lock.Pin;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.system.Json;
import dev.plumbline.shape.Place;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A dataset's {@code README.md}. It tells the Hub's tools where the rows are, and tells readers how
 * the rows were made. It quotes no error, and has no fact of the site.
 *
 * @param builderConfig without the site's facts
 */
record DatasetCard(
    StoredPlan stored, Node builderConfig, Contents contents, History history, SiteFacts site) {
  /**
   * What is in the dataset's folder.
   *
   * @param lastProcessors those that have run on the whole dataset
   * @param hasRemovedRows whether the merge has left out rows of the shards
   */
  record Contents(
      CollectionResult result,
      List<Reject> rejects,
      List<DataFile> attachments,
      List<String> lastProcessors,
      boolean hasRemovedRows) {}

  /** The kinds of warning that have only counts. The others may quote a server. */
  private static final Set<String> WARNINGS =
      Set.of("cut_answers", "empty_answers", "repeated_answers", "trimmed_answers", "shared_seed");

  private static final List<String> TEMPLATES = List.of("system_prompt", "prompt", "expr");
  private static final List<String> SETTINGS = List.of("scores", "output_format");

  String text() {
    ResolvedPlan plan = stored.plan();
    Builder builder = new Builder(Place.root(Source.of("", ""), builderConfig));
    Totals totals = Totals.of(history);
    List<String> blocks = new ArrayList<>();
    blocks.add(
        """
        ---
        tags:
        - synthetic
        - datadesigner
        configs:
        - config_name: default
          data_files:
          - split: train
            path: %s/part-*.%s
        ---\
        """
            .formatted(DatasetFiles.DATA, Words.of(plan.destination().format())));
    blocks.add("# " + plan.invocation().authored().datasetName());
    blocks.add(
        "Synthetic data, made with NeMo Data Designer %s and Plumbline %s."
            .formatted(dataDesignerVersion(), plan.packageVersion()));
    blocks.add(table(List.of("Fact", "Value"), facts(totals)));
    section(
        blocks,
        "Warnings",
        RunWarnings.of(history, totals).stream()
            .filter(each -> WARNINGS.contains(each.kind()))
            .map(each -> "- " + code(each.message()))
            .collect(Collectors.joining("\n")));
    section(blocks, "Filtered records", filtered());
    section(blocks, "Records that failed", failures(totals));
    section(
        blocks,
        "Models",
        table(
            List.of("Alias", "Model", "Version", "Parameters"),
            builder.models().items().stream().map(this::model).toList()));
    section(blocks, "Reused rows", plan.reuse() == null ? "" : reused(plan.reuse()));
    section(blocks, "Seed", seed(builder));
    section(blocks, "Recipe", recipe());
    section(blocks, "Other files", otherFiles());
    section(
        blocks,
        "Columns",
        builder.columns().items().stream()
            .map(DatasetCard::column)
            .collect(Collectors.joining("\n\n")));
    section(
        blocks,
        "Processors",
        builder.processors().stream().map(this::processor).collect(Collectors.joining("\n\n")));
    section(
        blocks,
        "Details",
        "`%s` has the whole builder, without its folders and addresses. The plan stays with the run, and its SHA-256 identifies it."
            .formatted(DatasetFiles.BUILDER));
    return String.join("\n\n", blocks) + "\n";
  }

  private List<List<String>> facts(Totals totals) {
    ResolvedPlan plan = stored.plan();
    CollectionResult result = contents.result;
    String asked =
        Words.count(
            plan.records().length()
                - (result.kept() == null
                    ? 0
                    : result.kept().tally().notNeeded() - result.kept().tally().surplus()),
            "record");
    return List.of(
        List.of(
            "Rows",
            result.generatedRecords() == null
                ? result.actualRecords() + " of " + asked + ", in order"
                : result.actualRecords()
                    + ", which processors have made of "
                    + Words.count(result.generatedRecords(), "generated row")
                    + " of "
                    + asked),
        List.of(
            "Rejected records",
            result.rejected() == null
                ? "0"
                : result.rejected().recordCount() + ", listed in " + code(DatasetFiles.REJECTED)),
        List.of("Retries of records that failed", Long.toString(totals.remadeRows())),
        List.of(
            "Answers cut short", totals.usage().cutAnswers() + RunWarnings.fateOfCutAnswers(plan)),
        List.of("Requests", Long.toString(totals.usage().requests())),
        List.of("Prompt tokens", Long.toString(totals.usage().promptTokens())),
        List.of("Output tokens", Long.toString(totals.usage().outputTokens())),
        List.of("GPU-hours", String.format(Locale.ROOT, "%.2f", totals.gpuHours())),
        List.of(
            "Run",
            code(plan.runId().text()) + ", in " + Words.count(plan.shards().size(), "shard")),
        List.of("SHA-256 of the plan", code(stored.digest().hex())));
  }

  private String filtered() {
    Keep keep = stored.plan().keep();
    CollectionResult.Kept kept = contents.result.kept();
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

  private String failures(Totals totals) {
    Map<List<String>, Long> retries = new LinkedHashMap<>();
    Map<List<String>, Long> rejects = new HashMap<>();
    for (Account.Remade each : totals.remade()) {
      retries.merge(List.of(each.column(), each.cause()), each.rows(), Long::sum);
    }
    for (Reject each : contents.rejects) {
      retries.putIfAbsent(List.of(each.column(), each.cause()), 0L);
      rejects.merge(List.of(each.column(), each.cause()), 1L, Long::sum);
    }
    return retries.isEmpty()
        ? ""
        : "Where these are many, the dataset favours rows that do not fail in this way.\n\n"
            + table(
                List.of("Column", "Cause", "Retries", "Rejected"),
                retries.entrySet().stream()
                    .map(each ->
                        List.of(
                            code(each.getKey().getFirst()),
                            code(each.getKey().getLast()),
                            each.getValue().toString(),
                            rejects.getOrDefault(each.getKey(), 0L).toString()))
                    .toList());
  }

  private String otherFiles() {
    if (contents.attachments.isEmpty()) {
      return "";
    }
    String text =
        "%s lists %s beside the rows. A path in a row starts from this folder."
            .formatted(code(AttachmentList.FILE), Words.count(contents.attachments.size(), "file"));
    long rows = contents.result.actualRecords();
    List<String> unfiltered =
        contents.attachments.stream()
            .filter(file -> file.recordCount() != rows)
            .filter(file -> !file.relativePath().text().startsWith(DatasetFiles.IMAGES + "/"))
            .map(file -> code(file.relativePath().text().replaceFirst("^([^/]*/[^/]*)/.*", "$1")))
            .distinct()
            .toList();
    return (requireNonNullElse(contents.result.generatedRecords(), rows) <= rows
                && !contents.hasRemovedRows)
            || unfiltered.isEmpty()
        ? text
        : text
            + " **These may also have rows that were removed from the dataset:** "
            + Words.and(unfiltered)
            + ".";
  }

  private String processor(Place processor) {
    String name = processor.at("name").spelling();
    Node.Mapping settings =
        ((Node.Mapping) requireNonNull(processor.node())).without("name", "processor_type");
    return "### %s\n\nMade with processor type %s.%s%s"
        .formatted(
            code(name),
            code(processor.at("processor_type").spelling()),
            contents.lastProcessors.contains(name)
                ? " It ran on the whole dataset, and may have removed rows and added columns."
                : "",
            settings.entries().isEmpty() ? "" : block("settings", Canonical.PRETTY.text(settings)));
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
                .map(DatasetCard::withoutFolder)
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
            code(withoutFolder(key)),
            pin(key),
            isShuffled ? "in a random order" : "in order",
            uses == 1 ? "" : ", each for " + uses + " consecutive records");
  }

  private static String column(Place column) {
    String facts =
        Stream.of("column_type", "sampler_type", "model_alias")
            .filter(key -> column.at(key).isSet())
            .map(key -> key.replace('_', ' ') + " " + code(column.at(key).spelling()))
            .collect(Collectors.joining(", "));
    StringBuilder text =
        new StringBuilder(
            "### " + code(column.at("name").spelling()) + "\n\nMade with " + facts + ".");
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
    return text.toString();
  }

  private static String block(String title, String content) {
    String fence = "``" + fence(content);
    return "\n\n%s:\n\n%s\n%s\n%s".formatted(code(title), fence, content.stripTrailing(), fence);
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

  private String dataDesignerVersion() {
    return stored.plan().client().runtime().distributions().stream()
        .filter(each -> each.name().equals("data-designer"))
        .map(Distribution::version)
        .findFirst()
        .orElse("");
  }

  private static void section(List<String> blocks, String title, String body) {
    if (!body.isEmpty()) {
      blocks.add("## " + title + "\n\n" + body);
    }
  }

  private static String table(List<String> header, List<List<String>> rows) {
    return rows.isEmpty()
        ? ""
        : Stream.concat(Stream.of(header, Collections.nCopies(header.size(), "---")), rows.stream())
            .map(row ->
                row.stream()
                    .map(cell -> cell.replace("|", "\\|"))
                    .collect(Collectors.joining(" | ", "| ", " |")))
            .collect(Collectors.joining("\n"));
  }

  /** Inside a code span, no text is taken for Markdown or HTML. */
  private static String code(String text) {
    String space = text.contains("`") ? " " : "";
    return fence(text) + space + Words.printable(text) + space + fence(text);
  }

  /** One more backtick than the longest run of backticks in the text. */
  private static String fence(String text) {
    return "`"
        .repeat(
            1
                + Pattern.compile("`+")
                    .matcher(text)
                    .results()
                    .mapToInt(run -> run.group().length())
                    .max()
                    .orElse(0));
  }
}
