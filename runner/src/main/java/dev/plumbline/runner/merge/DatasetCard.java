package dev.plumbline.runner.merge;

import static dev.plumbline.runner.merge.Markdown.blocks;
import static dev.plumbline.runner.merge.Markdown.code;
import static dev.plumbline.runner.merge.Markdown.section;
import static dev.plumbline.runner.merge.Markdown.table;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.Reject;
import dev.plumbline.history.RunWarnings;
import dev.plumbline.history.Totals;
import dev.plumbline.journal.Account;
import dev.plumbline.lock.Distribution;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.text.Words;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A dataset's {@code README.md}. It tells the Hub's tools where the rows are, and tells readers how
 * the rows were made. It quotes no error, and has no fact of the site.
 *
 * @param stages those before the run that has made the dataset
 */
record DatasetCard(RunMethod run, List<Stage> stages, Contents contents) {
  /**
   * What is in the dataset's folder.
   *
   * @param hasRemovedRows whether the merge has left out rows of the shards
   */
  record Contents(List<Reject> rejects, List<DataFile> attachments, boolean hasRemovedRows) {}

  record Stage(Shaping.EarlierStage stage, RunMethod run) {}

  /** The kinds of warning that have only counts. The others may quote a server. */
  private static final Set<String> WARNINGS =
      Set.of("cut_answers", "empty_answers", "repeated_answers", "trimmed_answers", "shared_seed");

  String text() {
    ResolvedPlan plan = run.stored().plan();
    Totals totals = Totals.of(run.history());
    return blocks(
            Stream.of(
                new CardHeader(
                        plan.destination(), run.result(), run.builder(), contents.attachments)
                    .text(),
                "# " + plan.invocation().authored().datasetName(),
                requireNonNullElse(plan.destination().shaping().card().description(), "").strip(),
                "Synthetic data, made with NeMo Data Designer %s and Plumbline %s."
                    .formatted(dataDesignerVersion(), plan.packageVersion()),
                section(2, "Stages", funnel()),
                table(List.of(stages.isEmpty() ? "Fact" : "Last stage", "Value"), facts(totals)),
                section(2, "Splits", splits()),
                section(2, "Warnings", warnings(run)),
                section(2, "Records that failed", failures(totals)),
                run.sections(2),
                section(2, "Other files", otherFiles()),
                blocks(
                    stages.stream()
                        .map(each ->
                            section(
                                2,
                                "The stage " + code(each.stage.name().text()),
                                blocks(
                                    Stream.of(
                                        each.stage.isReviewed()
                                            ? "Its rows were then replaced by a reviewed file."
                                            : "",
                                        section(3, "Warnings", warnings(each.run)),
                                        each.run.sections(3)))))),
                section(
                    2,
                    "Details",
                    "`%s` has the whole builder, without its folders and addresses. The plan stays with the run, and its SHA-256 identifies it."
                        .formatted(DatasetFiles.BUILDER))))
        + "\n";
  }

  private String funnel() {
    return stages.isEmpty()
        ? ""
        : table(
            List.of("Stage", "Records", "Filtered", "Rejected", "Rows", "Requests", "GPU-hours"),
            Stream.concat(
                    stages.stream().map(each -> step(code(each.stage.name().text()), each.run)),
                    Stream.of(step("the last", run)))
                .toList());
  }

  private static List<String> step(String name, RunMethod run) {
    CollectionResult result = run.result();
    Totals totals = Totals.of(run.history());
    return Stream.of(
            name,
            run.records(),
            result.kept() == null ? 0 : result.kept().tally().filteredRecords(),
            result.rejected() == null ? 0 : result.rejected().recordCount(),
            result.actualRecords(),
            totals.usage().requests(),
            String.format(Locale.ROOT, "%.2f", totals.gpuHours()))
        .map(String::valueOf)
        .toList();
  }

  private String splits() {
    Shaping shaping = run.stored().plan().destination().shaping();
    return shaping.splits().isEmpty()
        ? ""
        : "Rows with the same %s are in the same split.\n\n"
                .formatted(Words.and(shaping.splitBy().stream().map(Markdown::code).toList()))
            + table(
                List.of("Split", "Rows"),
                shaping.splitNames().stream()
                    .map(name -> List.of(code(name), Long.toString(run.result().rowsOf(name))))
                    .toList());
  }

  private static String warnings(RunMethod run) {
    return RunWarnings.of(run.history(), Totals.of(run.history())).stream()
        .filter(each -> WARNINGS.contains(each.kind()))
        .map(each -> "- " + code(each.message()))
        .collect(Collectors.joining("\n"));
  }

  private List<List<String>> facts(Totals totals) {
    ResolvedPlan plan = run.stored().plan();
    CollectionResult result = run.result();
    String asked = Words.count(run.records(), "record");
    return List.of(
        List.of(
            "Rows",
            result.generatedRecords() == null
                ? result.actualRecords()
                    + " of "
                    + asked
                    + (plan.destination().shaping().splits().isEmpty() ? ", in order" : "")
                : result.actualRecords()
                    + (plan.destination().shaping().expand().isEmpty()
                        ? ", which processors have made of "
                        : ", expanded from ")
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
        List.of("SHA-256 of the plan", code(run.stored().digest().hex())));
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
    long rows = run.result().actualRecords();
    List<String> unfiltered =
        contents.attachments.stream()
            .filter(file -> !file.relativePath().text().startsWith(DatasetFiles.IMAGES + "/"))
            .collect(
                Collectors.groupingBy(
                    file -> file.relativePath().text().replaceFirst("^([^/]*/[^/]*)/.*", "$1"),
                    TreeMap::new,
                    Collectors.summingLong(DataFile::recordCount)))
            .entrySet()
            .stream()
            .filter(each -> each.getValue() != rows)
            .map(each -> code(each.getKey()))
            .toList();
    return (requireNonNullElse(run.result().generatedRecords(), rows) <= rows
                && !contents.hasRemovedRows)
            || unfiltered.isEmpty()
        ? text
        : text
            + " **These may also have rows that were removed from the dataset:** "
            + Words.and(unfiltered)
            + ".";
  }

  private String dataDesignerVersion() {
    return run.stored().plan().client().runtime().distributions().stream()
        .filter(each -> each.name().equals("data-designer"))
        .map(Distribution::version)
        .findFirst()
        .orElse("");
  }
}
