package dev.plumbline.runner.merge;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.history.History;
import dev.plumbline.history.RunWarnings;
import dev.plumbline.history.Totals;
import dev.plumbline.lock.Distribution;
import dev.plumbline.lock.Pin;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Place;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A dataset's {@code README.md}. It tells the Hub's tools where the rows are, and tells readers how
 * the rows were made.
 */
record DatasetCard(
    StoredPlan stored, Node builderConfig, CollectionResult result, History history) {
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
            .map(each -> "- " + code(each.message()))
            .collect(Collectors.joining("\n")));
    section(
        blocks,
        "Models",
        table(
            List.of("Alias", "Model", "Version", "Parameters"),
            builder.models().items().stream().map(this::model).toList()));
    section(blocks, "Reused rows", plan.reuse() == null ? "" : reused(plan.reuse()));
    section(blocks, "Seed", seed(builder));
    section(blocks, "Recipe", recipe());
    section(
        blocks,
        "Other files",
        result.attachments() == null
            ? ""
            : "%s lists %s beside the rows. A path in a row starts from this folder."
                .formatted(
                    code(AttachmentList.FILE),
                    Words.count(result.attachments().recordCount(), "file")));
    section(
        blocks,
        "Columns",
        builder.columns().items().stream()
            .map(DatasetCard::column)
            .collect(Collectors.joining("\n\n")));
    section(
        blocks,
        "Details",
        "`%s` has every setting of the run%s."
            .formatted(
                RunFolder.PLAN,
                plan.builder().source() == null
                    ? ""
                    : ", and `"
                        + plan.builder().source().path().lastPart()
                        + "` the whole builder"));
    return String.join("\n\n", blocks) + "\n";
  }

  private List<List<String>> facts(Totals totals) {
    ResolvedPlan plan = stored.plan();
    String asked = Words.count(plan.invocation().authored().numRecords(), "record");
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
        List.of("Answers cut short", Long.toString(totals.usage().cutAnswers())),
        List.of("Requests", Long.toString(totals.usage().requests())),
        List.of("Prompt tokens", Long.toString(totals.usage().promptTokens())),
        List.of("Output tokens", Long.toString(totals.usage().outputTokens())),
        List.of("GPU-hours", String.format(Locale.ROOT, "%.2f", totals.gpuHours())),
        List.of(
            "Run",
            code(plan.runId().text()) + ", in " + Words.count(plan.shards().size(), "shard")),
        List.of("SHA-256 of the plan", code(stored.digest().hex())));
  }

  private List<String> model(Place config) {
    String alias = config.at("alias").spelling();
    Optional<ResolvedDeployment> deployment =
        stored.plan().deployments().stream()
            .filter(each -> each.authored().modelAlias().equals(alias))
            .findFirst();
    Optional<Reuse.IdleDeployment> idle =
        Stream.ofNullable(stored.plan().reuse())
            .flatMap(reuse -> reuse.idleDeployments().stream())
            .filter(each -> each.alias().equals(alias))
            .findFirst();
    return List.of(
        code(alias),
        code(
            deployment
                .map(each -> each.authored().model().text())
                .or(() -> idle.map(Reuse.IdleDeployment::model))
                .orElse(config.at("model").spelling())),
        deployment
            .map(each -> pin(each.pinKey()))
            .or(() -> idle.map(each -> describe(each.pin())))
            .orElse("hosted by " + code(config.at("provider").spelling())),
        config.at("inference_parameters").isSet()
            ? code(Canonical.COMPACT.text(requireNonNull(config.at("inference_parameters").node())))
            : "");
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
                .formatted(code(recipe.function()), code(recipe.module()), code(recipe.arguments()))
            + table(
                List.of("Module", "SHA-256"),
                recipe.modules().entrySet().stream()
                    .map(each -> List.of(code(each.getKey()), code(each.getValue().sha256().hex())))
                    .toList());
  }

  private String seed(Builder builder) {
    ResolvedPlan plan = stored.plan();
    AbsolutePath bound = plan.invocation().effectiveInputBindings().seedPath();
    String key = bound != null ? bound.text() : plan.builder().seedPin();
    if (key == null) {
      return "";
    }
    boolean isShuffled = builder.seed().at("sampling_strategy").spelling().equals("shuffle");
    return "%s, %s. Its rows are taken %s."
        .formatted(
            code(key.startsWith("/") ? new AbsolutePath(key).lastPart() : key),
            pin(key),
            isShuffled ? "in a random order" : "in order");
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
