package dev.plumbline.cli.report;

import static dev.plumbline.cli.render.Columns.count;
import static dev.plumbline.cli.render.Columns.grouped;

import dev.plumbline.benchmark.Analysis;
import dev.plumbline.cli.render.BenchmarkSummary;
import dev.plumbline.cli.render.Columns;
import java.util.ArrayList;
import java.util.List;

/** The report page for a benchmark: its cases and the trade-offs between them. */
public final class BenchmarkPage {
  private BenchmarkPage() {}

  public static Page of(Analysis analysis) {
    String unit = BenchmarkSummary.hoursUnit(analysis);
    List<Page.Figure> figures = new ArrayList<>();
    figures.add(
        new Page.Figure(
            grouped(analysis.needs().size()),
            "of " + count(analysis.trials().size(), "case") + " can be chosen",
            analysis.needs().isEmpty()));
    analysis
        .best(Analysis.Goal.MINIMUM_GPU_HOURS)
        .ifPresent(need ->
            figures.add(
                new Page.Figure(
                    Columns.rounded(BenchmarkSummary.hours(need)),
                    unit + " at least, with " + need.entry().id(),
                    false)));
    analysis
        .best(Analysis.Goal.MINIMUM_JOBS)
        .ifPresent(need ->
            figures.add(
                new Page.Figure(
                    count(need.jobs(), "job"), "at least, with " + need.entry().id(), false)));
    List<List<String>> table = BenchmarkSummary.table(analysis);
    return new Page(
        "Benchmark",
        analysis.manifest().id(),
        figures,
        List.of(
            new Page.Section(
                "What the target needs",
                BenchmarkSummary.target(analysis)
                    + (analysis.needs().isEmpty()
                        ? ". No case can be chosen."
                        : ". Lower and further left is better."),
                analysis.needs().isEmpty() ? null : tradeOff(analysis, unit),
                null),
            new Page.Section(
                "Cases",
                "",
                null,
                Page.Table.of("", table.getFirst(), table.subList(1, table.size())))));
  }

  private static Chart tradeOff(Analysis analysis, String unit) {
    List<Analysis.Need> needs = analysis.needs();
    List<Analysis.Need> pareto = analysis.pareto();
    Chart chart =
        Chart.of(
            Chart.Axis.ofNumbers(
                "jobs",
                1.05 * (double) needs.stream().mapToLong(Analysis.Need::jobs).max().orElseThrow(),
                1),
            Chart.Axis.ofNumbers(
                unit,
                1.15 * needs.stream().mapToDouble(BenchmarkSummary::hours).max().orElseThrow(),
                1e-6),
            320,
            new Chart.Key("generating", "no other case beats it"),
            new Chart.Key("beaten", "another case is at least as good on both axes"));
    for (Analysis.Need need : needs) {
      double hours = BenchmarkSummary.hours(need);
      chart.dot(
          pareto.contains(need) ? "generating" : "beaten",
          (double) need.jobs(),
          hours,
          need.entry().id()
              + ": "
              + count(need.jobs(), "job")
              + ", "
              + Columns.rounded(hours)
              + " "
              + unit);
      if (needs.size() <= 12 || pareto.contains(need)) {
        chart.annotate((double) need.jobs(), hours, need.entry().id().text());
      }
    }
    return chart;
  }
}
