package dev.plumbline.cli.report;

import static dev.plumbline.cli.render.Columns.grouped;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.cli.render.PlanSummary;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The report page for a plan. */
public final class PlanPage {
  private static final int MAX_NODES = 64;
  private static final int COLOURS = 6;

  private PlanPage() {}

  public static Page of(StoredPlan stored) {
    ResolvedPlan plan = stored.plan();
    return new Page(
        "Plan",
        plan.runId().text(),
        List.of(
            new Page.Figure(
                grouped(requireNonNullElse(plan.keep().rows(), plan.records().length())),
                plan.keep().keepsAll() || plan.hasTarget() ? "rows" : "records",
                false),
            new Page.Figure(grouped(plan.shards().size()), "shards", false),
            new Page.Figure(
                grouped((long) plan.nodeCount() * plan.resolvedGpusPerNode()), "GPUs a job", false),
            new Page.Figure(
                Words.duration(plan.submission().timeLimit().billedSeconds()),
                "time limit",
                false)),
        sections(stored));
  }

  static List<Page.Section> sections(StoredPlan stored) {
    ResolvedPlan plan = stored.plan();
    List<Page.Section> sections = new ArrayList<>();
    if (!plan.deployments().isEmpty()) {
      sections.add(
          new Page.Section(
              "Nodes and GPUs",
              plan.nodeCount() > MAX_NODES
                  ? "The first " + MAX_NODES + " nodes of one job."
                  : "One job. Each box is one replica's part of a node.",
              null,
              map(plan)));
    }
    if (plan.memoryBudgets() != null
        && plan.memoryBudgets().stream().anyMatch(MemoryBudget.Estimate.class::isInstance)) {
      sections.add(
          new Page.Section(
              "Memory of each GPU",
              "An estimate, for the GPU with the least room.",
              memory(plan, plan.memoryBudgets()),
              null));
    }
    sections.add(
        new Page.Section(
            "Plan",
            "",
            null,
            Page.Table.of(
                "facts", List.of(), PlanSummary.facts(plan, stored.digest(), List.of()))));
    return sections;
  }

  private static Page.Table map(ResolvedPlan plan) {
    int gpus = plan.resolvedGpusPerNode();
    List<List<Page.Cell>> rows = new ArrayList<>();
    for (int node = 0; node < Math.min(plan.nodeCount(), MAX_NODES); node++) {
      Map<Integer, Page.Cell> byFirstGpu = new HashMap<>();
      for (int d = 0; d < plan.deployments().size(); d++) {
        ResolvedDeployment deployment = plan.deployments().get(d);
        for (ResolvedDeployment.Replica replica : deployment.firstReplicasOn(node)) {
          byFirstGpu.merge(
              replica.firstGpu(),
              new Page.Cell(
                  deployment.authored().modelAlias() + " " + replica.index(),
                  "c" + d % COLOURS,
                  Math.max(1, replica.gpus())),
              (one, other) ->
                  new Page.Cell(one.text() + ", " + other.text(), one.style(), one.span()));
        }
      }
      List<Page.Cell> row = new ArrayList<>(List.of(new Page.Cell("node " + node, "", 1)));
      for (int gpu = 0; gpu < Math.max(1, gpus); gpu += row.getLast().span()) {
        row.add(byFirstGpu.getOrDefault(gpu, new Page.Cell("idle", "idle", 1)));
      }
      rows.add(row);
    }
    return new Page.Table(
        "map",
        Stream.concat(
                Stream.of(""),
                gpus == 0
                    ? Stream.of("CPUs")
                    : IntStream.range(0, gpus).mapToObj(gpu -> "GPU " + gpu))
            .toList(),
        rows);
  }

  private static Chart memory(ResolvedPlan plan, List<MemoryBudget> budgets) {
    long largest =
        budgets.stream()
            .mapToLong(each ->
                each instanceof MemoryBudget.Estimate known
                    ? Math.max(known.gpu(), known.weights() + known.overhead())
                    : 0)
            .max()
            .orElseThrow();
    Chart.Key[] parts = {
      new Chart.Key("c0", "weights"),
      new Chart.Key("c1", "overhead"),
      new Chart.Key("c2", "KV cache"),
      new Chart.Key("waiting", "not claimed")
    };
    Chart chart =
        Chart.of(
            Chart.Axis.ofNumbers("GiB", largest / 1024.0, 1),
            Chart.Axis.ofLanes(budgets.size()),
            34 * budgets.size(),
            parts);
    for (int d = 0; d < budgets.size(); d++) {
      double middle = budgets.size() - d - 0.5;
      String alias = plan.deployments().get(d).authored().modelAlias();
      chart.name(
          middle,
          Words.length(alias) <= 14
              ? alias
              : alias.substring(0, alias.offsetByCodePoints(0, 12)) + "...");
      if (budgets.get(d) instanceof MemoryBudget.Estimate budget) {
        long[] sizes = {
          budget.weights(),
          budget.overhead(),
          Math.max(0, budget.pool()),
          budget.gpu() - budget.budget()
        };
        long left = 0;
        for (int part = 0; part < sizes.length; part++) {
          chart.box(
              parts[part].style(),
              left / 1024.0,
              (left + sizes[part]) / 1024.0,
              middle - 0.35,
              middle + 0.35,
              parts[part].text() + ": " + Words.gibibytes(sizes[part]));
          left += sizes[part];
        }
      } else {
        chart.annotate(0, middle, "unknown");
      }
    }
    return chart;
  }
}
