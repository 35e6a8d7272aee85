package dev.plumbline.cli.report;

import dev.plumbline.cli.render.Columns;
import dev.plumbline.cli.render.KeepSummary;
import dev.plumbline.cli.render.RowText;
import dev.plumbline.compiler.Stage;
import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Tally;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.saved.DataOverview;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.wire.Show;
import dev.plumbline.wire.Summarise;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sections of a report that show the rows themselves. */
final class DataSections {
  private DataSections() {}

  /** One stage or run, with the rows that it has passed on if it is merged. */
  record Step(
      String name,
      Keep keep,
      Status status,
      Optional<CollectionResult> result,
      Stage.@Nullable Seed reviewed) {}

  /** Empty if no step removes or adds a row. */
  static Optional<Page.Section> funnel(List<Step> steps) {
    double most =
        steps.stream()
            .flatMap(step -> levels(step).stream())
            .mapToLong(Level::rows)
            .max()
            .orElse(0);
    if (most == 0 || (steps.size() == 1 && levels(steps.getFirst()).size() == 1)) {
      return Optional.empty();
    }
    return Optional.of(
        Page.Section.of(
            "Yield",
            "What is left after each step. A record counts under the first rule that it failed, and the cheapest rules go first.",
            steps.stream()
                .map(step ->
                    new Page.Panel(step.name, "", true, bars(levels(step), most), List.of()))
                .toList()));
  }

  private record Level(String label, long rows) {}

  private static List<Level> levels(Step step) {
    Tally tally = step.status.tally();
    List<Level> levels =
        new ArrayList<>(
            List.of(new Level("records made", tally.judged() + step.status.rejected())));
    BiConsumer<String, Long> remove =
        (label, rows) -> levels.add(new Level(label, levels.getLast().rows - rows));
    if (step.status.rejected() > 0) {
      remove.accept("not rejected", step.status.rejected());
    }
    KeepSummary.removals(step.keep, tally)
        .forEach(each -> remove.accept(each.rule().text(), each.records()));
    if (tally.surplus() > 0) {
      remove.accept("needed for `keep.rows`", tally.surplus());
    }
    step.result
        .flatMap(CollectionResult::changedRows)
        .ifPresent(rows -> levels.add(new Level("rows after the merge", rows)));
    if (step.reviewed != null) {
      levels.add(new Level("rows after the review", step.reviewed.rows()));
    }
    return levels;
  }

  private static List<Page.Bar> bars(List<Level> levels, double most) {
    return IntStream.range(0, levels.size())
        .mapToObj(i -> {
          Level level = levels.get(i);
          long change = i == 0 ? 0 : level.rows - levels.get(i - 1).rows;
          return new Page.Bar(
              level.label,
              "generating",
              percent(level.rows, most),
              Columns.grouped(level.rows)
                  + (change == 0
                      ? ""
                      : " (" + (change < 0 ? "−" : "+") + Columns.grouped(Math.abs(change)) + ")"));
        })
        .toList();
  }

  static List<Page.Section> of(
      Result<DataOverview> read, ResolvedPlan plan, Optional<CollectionResult> result) {
    if (read.value().isEmpty()) {
      return List.of(
          Page.Section.of(
              "Columns",
              "The rows cannot be read: " + read.diagnostics().getFirst().message(),
              List.of()));
    }
    DataOverview data = read.orElseThrow();
    long rows = data.summary().rows();
    Stream<Page.Panel> splits =
        result.stream()
            .filter(_ -> !plan.destination().shaping().splits().isEmpty())
            .map(merged ->
                panel(
                    "The splits",
                    "",
                    plan.destination().shaping().splitNames().stream()
                        .map(name -> new Summarise.Bar(name, merged.rowsOf(name)))
                        .toList()));
    return Stream.of(
            Page.Section.of(
                "Columns",
                (data.isDataset() ? "The dataset's " : "The saved ")
                    + Columns.count(rows, "row")
                    + ".",
                Stream.concat(splits, data.summary().columns().stream().map(DataSections::panel))
                    .toList()),
            Page.Section.of(
                "Rows to read",
                "Chosen at random.",
                values(data.kept(), record -> (data.isDataset() ? "Row " : "Record ") + record)),
            Page.Section.of(
                "Filtered records to read",
                "Chosen at random. Each has the columns that were made before it failed its rule.",
                values(
                    data.filtered().shown(),
                    record ->
                        "Record "
                            + record
                            + ", filtered by "
                            + plan.keep()
                                .textOf(data.filtered().all().ruleOf(record).orElseThrow()))))
        .filter(section -> !section.panels().isEmpty())
        .toList();
  }

  private static Page.Panel panel(Summarise.Column column) {
    return panel(
        column.name(),
        Columns.grouped(column.missing())
            + " missing, "
            + (column.isEstimate() ? "about " : "")
            + Columns.grouped(column.distinct())
            + " distinct"
            + (column.measure().isEmpty() ? "" : "; by " + column.measure()),
        column.bars());
  }

  private static Page.Panel panel(String title, String note, List<Summarise.Bar> bars) {
    double most = bars.stream().mapToLong(Summarise.Bar::rows).max().orElse(0);
    return new Page.Panel(
        title,
        note,
        false,
        bars.stream()
            .map(bar ->
                new Page.Bar(
                    bar.label(),
                    "generating",
                    percent(bar.rows(), most),
                    Columns.grouped(bar.rows())))
            .toList(),
        List.of());
  }

  private static List<Page.Panel> values(Show.Rows rows, LongFunction<String> title) {
    return IntStream.range(0, rows.rows().size())
        .mapToObj(i ->
            new Page.Panel(
                title.apply(rows.records().get(i)),
                "",
                true,
                List.of(),
                rows.rows().get(i).entries().stream()
                    .map(each -> new Page.Value(each.name(), RowText.unwrapped(each.value())))
                    .toList()))
        .toList();
  }

  /** Rounded up, so that a single row is seen. */
  private static long percent(long rows, double most) {
    return rows == 0 ? 0 : (long) Math.ceil(100 * rows / most);
  }
}
