package dev.plumbline.cli.report;

import static dev.plumbline.cli.render.Columns.count;
import static dev.plumbline.cli.render.Columns.grouped;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.audit.AuditReport;
import dev.plumbline.audit.RunAudit;
import dev.plumbline.cli.render.AuditSummary;
import dev.plumbline.cli.render.Columns;
import dev.plumbline.cli.render.ModelSummary;
import dev.plumbline.cli.render.TotalsSummary;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.history.History;
import dev.plumbline.history.RunWarnings;
import dev.plumbline.history.Totals;
import dev.plumbline.journal.Failure;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.saved.DataOverview;
import dev.plumbline.runner.stages.StageFacts;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * The report page for a run, built from its state records.
 *
 * @param status as {@code plumb status} gives it; null for a run that DDS wrote
 * @param data empty if the rows are not to be read
 * @param stages those of the workflow up to this run, if the page is about one
 */
public record RunPage(
    StoredPlan stored,
    History history,
    @Nullable Status status,
    Optional<CollectionResult> result,
    Optional<Result<DataOverview>> data,
    List<StageFacts> stages,
    AuditReport audit,
    RunAudit.Depth depth) {
  private static final int BARS = 90;
  private static final int MAX_FINDINGS = 100;

  public Page page() {
    List<Page.Section> sections = new ArrayList<>();
    account().ifPresent(sections::add);
    DataSections.funnel(steps()).ifPresent(sections::add);
    data.ifPresent(read -> sections.addAll(DataSections.of(read, stored.plan(), result)));
    models().ifPresent(sections::add);
    sections.addAll(PoolCharts.of(history));
    if (history.start().isPresent()) {
      sections.add(
          new Page.Section(
              "Shards and attempts",
              "Submitted at "
                  + history.start().get().toString().replaceFirst("T(.{8}).*", " $1 UTC")
                  + ". A job that died without reporting is shown until its death was detected.",
              Timeline.of(history),
              null));
    }
    if (history.attemptHistories().stream().anyMatch(attempt -> attempt.rowsPerSecond() > 0)) {
      sections.add(
          new Page.Section(
              "Throughput",
              "All jobs together, each at its mean rate. Rows kept from an earlier attempt do not count.",
              throughput(),
              null));
    }
    if (!history.setbacks().isEmpty()) {
      sections.add(
          new Page.Section(
              "Failures",
              "",
              null,
              Page.Table.of(
                  "",
                  List.of("Cause", "Attempts", unit() + " lost", "Shards", "The first"),
                  history.setbacks().stream().map(this::row).toList())));
    }
    sections.add(findings());
    sections.addAll(PlanPage.sections(stored));
    return new Page(
        audit.merged()
            ? "Run, merged"
            : status != null && status.state().isOver()
                ? "Run, " + Words.of(status.state())
                : "Run, not merged",
        stored.plan().runId().text(),
        figures(),
        sections);
  }

  private List<Page.Figure> figures() {
    ResolvedPlan plan = stored.plan();
    long rows =
        status != null
            ? result.flatMap(CollectionResult::changedRows).orElse(status.rows())
            : history.attemptHistories().stream()
                .filter(attempt -> attempt.state() == AttemptManifest.State.SUCCEEDED)
                .mapToLong(attempt -> plan.shards().get(attempt.shard()).recordRange().length())
                .sum();
    long failed = history.attemptHistories().stream().filter(AttemptHistory::hasFailed).count();
    return List.of(
        new Page.Figure(
            grouped(rows),
            result.flatMap(CollectionResult::changedRows).isPresent()
                ? "rows, from " + count(plan.records().length(), "record")
                : plan.keep().keepsAll() || plan.hasTarget()
                    ? "of "
                        + count(
                            requireNonNullElse(plan.keep().rows(), plan.records().length()), "row")
                        + " finished"
                    : "rows kept, of " + count(plan.records().length(), "record"),
            false),
        new Page.Figure(Words.duration(Math.round(history.seconds())), "to its last record", false),
        new Page.Figure(hours(history.nodeHours()), unit() + " used", false),
        new Page.Figure(
            hours(history.lostNodeHours()),
            "of them lost, in " + count(failed, "failed attempt"),
            false),
        new Page.Figure(audit.holds() ? "Holds" : "Damaged", "by the audit", !audit.holds()));
  }

  private Optional<Page.Section> account() {
    Totals totals = Totals.of(history);
    List<List<String>> warnings =
        RunWarnings.of(history, totals).stream().map(each -> List.of(each.message())).toList();
    return TotalsSummary.line(totals)
        .filter(_ -> status != null)
        .map(line ->
            new Page.Section(
                "Totals",
                line,
                null,
                warnings.isEmpty() ? null : Page.Table.of("", List.of("Warning"), warnings)));
  }

  private List<DataSections.Step> steps() {
    if (stages.isEmpty()) {
      return status == null
          ? List.of()
          : List.of(new DataSections.Step("", stored.plan().keep(), status, result, null));
    }
    return stages.stream()
        .map(each ->
            new DataSections.Step(
                each.step().name().text(),
                each.snapshot().plan().keep(),
                Status.of(each.snapshot()),
                each.result(),
                each.step().reviewed()))
        .toList();
  }

  private Optional<Page.Section> models() {
    List<List<String>> rows =
        ModelSummary.of(history).stream()
            .map(model ->
                List.of(
                    model.use().alias(),
                    model.busy(),
                    Columns.rounded(model.use().tokensPerSecond()),
                    Columns.rounded(model.use().gpuHours().loading()),
                    Columns.rounded(model.use().gpuHours().generating()),
                    Columns.rounded(model.use().gpuHours().idle()),
                    model.cache().orElse(""),
                    model.limit()))
            .toList();
    return Optional.of(
            new Page.Section(
                "Where the time went",
                "Loading, generating and idle are GPU-hours. A server that is half full counts as half idle. Tokens are those of one job.",
                null,
                Page.Table.of(
                    "numbers",
                    List.of(
                        "Model",
                        "Servers",
                        "Tokens/s",
                        "Loading",
                        "Generating",
                        "Idle",
                        "Cache",
                        "Limited by"),
                    rows)))
        .filter(_ -> !rows.isEmpty());
  }

  private Chart throughput() {
    double[] rates = history.throughput(BARS);
    Chart chart =
        Chart.of(
            Chart.Axis.ofTime(history.seconds()),
            Chart.Axis.ofNumbers("rows/s", DoubleStream.of(rates).max().orElseThrow(), 0.001),
            130);
    double width = history.seconds() / BARS;
    for (int bar = 0; bar < BARS; bar++) {
      if (rates[bar] > 0) {
        chart.box(
            "generating",
            bar * width,
            (bar + 0.85) * width,
            0,
            rates[bar],
            Columns.rounded(rates[bar]) + " rows a second");
      }
    }
    return chart;
  }

  private List<String> row(History.Setback setback) {
    Failure first = setback.attemptHistories().getFirst().failure();
    return List.of(
        setback.cause(),
        grouped(setback.attemptHistories().size()),
        hours(history.lostNodeHours(setback.attemptHistories())),
        Words.and(
            setback.attemptHistories().stream().map(AttemptHistory::shard).distinct().toList()),
        first == null
            ? ""
            : first.message() + (first.node() == null ? "" : ", on " + first.node()));
  }

  private Page.Section findings() {
    List<Diagnostic> all =
        audit.diagnostics().stream().sorted(Comparator.comparing(each -> !each.isError())).toList();
    String note =
        String.join("; ", AuditSummary.text(audit, depth).lines().toList())
            + (all.size() > MAX_FINDINGS ? "; `plumb verify` lists the findings after these" : "");
    return new Page.Section(
        "Audit",
        note,
        null,
        all.isEmpty()
            ? null
            : Page.Table.of(
                "",
                List.of("Rule", "File", "Finding", "What to do"),
                all.stream()
                    .limit(MAX_FINDINGS)
                    .map(each ->
                        List.of(
                            each.code().toString(),
                            each.location().file().replaceFirst(".*/(shards/)", "$1"),
                            each.message(),
                            each.help()))
                    .toList()));
  }

  private String unit() {
    return stored.plan().resolvedGpusPerNode() > 0 ? "GPU-hours" : "Node-hours";
  }

  private String hours(double nodeHours) {
    return Columns.rounded(nodeHours * Math.max(1, stored.plan().resolvedGpusPerNode()));
  }
}
