package dev.plumbline.cli.render;

import dev.plumbline.compiler.Stage;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.locking.StagesLocker;
import dev.plumbline.stages.Workflow;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the user should review before submitting stages.
 *
 * @param known the plans of the first stages, whose seeds exist
 * @param planned of all stages, with the later seeds open
 */
public record StagesPlan(Workflow workflow, List<Known> known, List<StagesLocker.Planned> planned) {
  /** These follow from a seed's content. */
  private static final Set<String> UNKNOWN_IF_OPEN = Set.of("Run", "Destination", "Digest");

  /** {@code isFinished} is true if the plan's run has succeeded. */
  public record Known(StoredPlan stored, boolean isFinished) {}

  public String text() {
    return IntStream.range(0, workflow.stages().size())
        .mapToObj(i ->
            Words.fill(
                    "== Stage {}{}\n",
                    workflow.names().get(i),
                    i < known.size() && known.get(i).isFinished
                        ? ": finished, so it costs nothing more"
                        : "")
                + (i < known.size()
                    ? PlanSummary.text(known.get(i).stored.plan(), known.get(i).stored.digest())
                    : open(i)))
        .collect(Collectors.joining("\n"));
  }

  /** An open plan has a stand-in for its seed, and so for its counts and its id. */
  public Node json() {
    return Node.Mapping.EMPTY.with(
        "stages",
        Node.of(
            IntStream.range(0, workflow.stages().size()).boxed().toList(),
            i ->
                Node.Mapping.EMPTY
                    .with("name", workflow.names().get(i))
                    .with("is_open", Node.of(i >= known.size()))
                    .with("is_finished", Node.of(i < known.size() && known.get(i).isFinished))
                    .with(
                        "plan",
                        ResolvedPlan.SHAPE.write(
                            i < known.size()
                                ? known.get(i).stored.plan()
                                : planned.get(i).compiled().plan()))));
  }

  private String open(int index) {
    StagesLocker.Planned stage = planned.get(index);
    ResolvedPlan plan = stage.compiled().plan();
    Stage.Seed reviewed = workflow.stages().get(index - 1).reviewed();
    List<List<String>> facts =
        new ArrayList<>(
            List.of(
                List.of(
                    "Seed",
                    reviewed == null
                        ? Words.fill("the rows of `{}`", workflow.names().get(index - 1))
                        : reviewed.path().text())));
    for (List<String> fact :
        PlanSummary.facts(plan, stage.compiled().stored().digest(), PlanSummary.map(plan))) {
      if (fact.getFirst().equals("Records") && stage.followsSeed()) {
        facts.add(
            List.of(
                "Records",
                (stage.isBounded()
                        ? "up to " + Columns.grouped(plan.records().length())
                        : "not known yet")
                    + ", in "
                    + Columns.count(plan.shards().size(), "shard")));
        facts.add(
            List.of(
                "",
                Words.fill(
                    "each seed row costs {} and about {}",
                    Columns.count(plan.invocation().authored().seedRowUses(), "record"),
                    Columns.count(requestsPerSeedRow(plan), "request"))));
      } else if (!UNKNOWN_IF_OPEN.contains(fact.getFirst())) {
        facts.add(fact);
      }
    }
    return PlanSummary.text(facts);
  }

  private static long requestsPerSeedRow(ResolvedPlan plan) {
    return plan.invocation().authored().seedRowUses()
        * Stream.ofNullable(plan.builder().graph())
            .flatMap(graph -> graph.columns().stream())
            .filter(column -> !column.aliases().isEmpty())
            .count();
  }
}
