package dev.plumbline.cli.render;

import static dev.plumbline.cli.render.Columns.count;
import static dev.plumbline.cli.render.Columns.grouped;

import dev.plumbline.benchmark.Analysis;
import dev.plumbline.benchmark.BenchmarkFile;
import dev.plumbline.benchmark.Manifest;
import dev.plumbline.document.Node;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.Shell;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A benchmark's cases side by side.
 *
 * @param handle names the benchmark in the commands that are suggested
 * @param runFile the run file of the chosen case, if it has been written
 */
public record BenchmarkSummary(
    Analysis analysis, Path folder, String handle, @Nullable Path runFile) {
  public static String cases(BenchmarkFile.Plans plans) {
    List<List<String>> table =
        new ArrayList<>(List.of(List.of("Case", "Rows", "Nodes", "GPUs", "Run")));
    for (int i = 0; i < plans.cases().size(); i++) {
      Manifest.Entry entry = plans.manifest().cases().get(i);
      table.add(
          List.of(
              entry.id().text(),
              grouped(plans.cases().get(i).plan().invocation().authored().numRecords()),
              grouped(entry.nodes()),
              grouped(entry.gpus()),
              entry.run().text()));
    }
    return Columns.table(table);
  }

  public static Node casesAsJson(BenchmarkFile.Plans plans) {
    return Node.Mapping.EMPTY
        .with("benchmark_id", plans.manifest().id())
        .with("cases", Node.of(plans.manifest().cases(), BenchmarkSummary::identity));
  }

  /** Returns a header row, and then one row for each case. */
  public static List<List<String>> table(Analysis analysis) {
    List<List<String>> table =
        new ArrayList<>(
            List.of(
                List.of(
                    "Case", "Start-up", "Rows/s", "Tokens/s", "Jobs", hoursUnit(analysis), "")));
    List<Analysis.Need> pareto = analysis.pareto();
    for (Analysis.Trial trial : analysis.trials()) {
      Optional<AttemptHistory> measured = trial.measured();
      Optional<Analysis.Need> need = analysis.need(trial);
      table.add(
          List.of(
              trial.entry().id().text(),
              measured
                  .map(attempt -> Words.duration(Math.round(attempt.startUpSeconds())))
                  .orElse(""),
              measured.map(attempt -> Columns.rounded(attempt.rowsPerSecond())).orElse(""),
              measured.flatMap(BenchmarkSummary::tokensPerSecond).map(Columns::rounded).orElse(""),
              need.map(each -> grouped(each.jobs())).orElse(""),
              need.map(each -> Columns.rounded(hours(each))).orElse(""),
              need.map(each -> pareto.contains(each) ? advantages(analysis, each) : "")
                  .orElse(whyNotUsable(trial))));
    }
    return table;
  }

  public static String hoursUnit(Analysis analysis) {
    return analysis.manifest().cases().getFirst().gpus() > 0 ? "GPU-hours" : "Node-hours";
  }

  /** The hours needed, in the unit that {@link #hoursUnit} names. */
  public static double hours(Analysis.Need need) {
    return need.entry().gpus() > 0 ? need.gpuHours() : need.nodeHours();
  }

  public static String target(Analysis analysis) {
    return count(analysis.manifest().target().records(), "row")
        + ", in jobs of "
        + analysis.manifest().target().jobTime();
  }

  public String text() {
    return figures() + next().map(step -> "\n" + Words.printable(step) + "\n").orElse("");
  }

  /** The summary without a next step, for when an error message already gives the next step. */
  public String figures() {
    return "Benchmark "
        + analysis.manifest().id()
        + ", for "
        + target(analysis)
        + "\n\n"
        + Columns.table(table(analysis));
  }

  private Optional<String> next() {
    if (runFile != null) {
      return Optional.of("Wrote the chosen case. Next: plumb run " + Shell.word(runFile));
    }
    if (analysis.has(Analysis.Outcome.PENDING)) {
      return Optional.of("Next, once the cases are over: plumb benchmark analyze " + handle);
    }
    if (!analysis.isOver()) {
      return Optional.of(
          "Next: `plumb benchmark run` for the other cases, or `--choose` among the finished cases");
    }
    return analysis.needs().isEmpty()
        ? Optional.empty()
        : Optional.of("Next: plumb benchmark analyze " + handle);
  }

  public Node json() {
    Stream<Node> pareto = analysis.pareto().stream().map(need -> recommendation("pareto", need));
    Stream<Node> ends =
        Stream.of(Analysis.Goal.values())
            .flatMap(goal ->
                analysis.best(goal).map(need -> recommendation(Words.of(goal), need)).stream());
    return Node.Mapping.EMPTY
        .with("benchmark_id", analysis.manifest().id())
        .with("benchmark_dir", folder.toString())
        .with("cases", Node.of(analysis.trials(), this::json))
        .with("recommendations", Node.of(Stream.concat(pareto, ends).toList(), each -> each))
        .with("run_file", runFile == null ? Node.Null.VALUE : Node.of(runFile.toString()));
  }

  private Node json(Analysis.Trial trial) {
    Optional<Analysis.Need> need = analysis.need(trial);
    return identity(trial.entry())
        .with("outcome", Words.of(trial.outcome()))
        .with("boot_seconds", orNull(trial.measured().map(AttemptHistory::startUpSeconds)))
        .with("rows_per_second", orNull(trial.measured().map(AttemptHistory::rowsPerSecond)))
        .with(
            "tokens_per_second",
            orNull(trial.measured().flatMap(BenchmarkSummary::tokensPerSecond)))
        .with("feasible", Node.of(need.isPresent()))
        .with("target_jobs", need.map(each -> Node.of(each.jobs())).orElse(Node.Null.VALUE))
        .with("total_gpu_hours", orNull(need.map(Analysis.Need::gpuHours)))
        .with("total_node_hours", orNull(need.map(Analysis.Need::nodeHours)));
  }

  private static Node.Mapping identity(Manifest.Entry entry) {
    return Node.Mapping.EMPTY
        .with("case_id", entry.id().text())
        .with("run_id", entry.run().text())
        .with("concurrency", Node.of(entry.concurrency()))
        .with("nodes_per_job", Node.of(entry.nodes()))
        .with("gpus_per_job", Node.of(entry.gpus()));
  }

  private static String whyNotUsable(Analysis.Trial trial) {
    Failure failure = trial.last() == null ? null : trial.last().failure();
    return switch (trial.outcome()) {
      case SUCCEEDED -> trial.measured().isPresent() ? "starts too slowly" : "recorded no rate";
      case MISSING -> "not run";
      case FAILED, PENDING, CANCELLED ->
          Words.of(trial.outcome())
              + (failure == null || trial.outcome() != Analysis.Outcome.FAILED
                  ? ""
                  : ": " + failure.message())
              + "; see `plumb status "
              + trial.entry().run()
              + "`";
    };
  }

  private static String advantages(Analysis analysis, Analysis.Need need) {
    boolean isCheapest = analysis.best(Analysis.Goal.MINIMUM_GPU_HOURS).equals(Optional.of(need));
    boolean isSmallest = analysis.best(Analysis.Goal.MINIMUM_JOBS).equals(Optional.of(need));
    return isCheapest && isSmallest
        ? "fewest hours and jobs"
        : isCheapest ? "fewest hours" : isSmallest ? "fewest jobs" : "a trade-off";
  }

  private static Node recommendation(String kind, Analysis.Need need) {
    return Node.Mapping.EMPTY.with("kind", kind).with("case_id", need.entry().id().text());
  }

  private static Optional<Double> tokensPerSecond(AttemptHistory attempt) {
    return attempt.tokensPerSecond().stream().boxed().findFirst();
  }

  private static Node orNull(Optional<Double> number) {
    return number.map(each -> Node.of((double) each)).orElse(Node.Null.VALUE);
  }
}
