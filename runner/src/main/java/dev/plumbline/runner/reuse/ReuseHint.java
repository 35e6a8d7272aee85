package dev.plumbline.runner.reuse;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.ShardFacts;
import dev.plumbline.reuse.Definition;
import dev.plumbline.reuse.Doubts;
import dev.plumbline.reuse.ReuseChoice;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.PlanInputs;
import dev.plumbline.runner.runs.RunCreator;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/**
 * Says what an earlier run of the same name would save. It reads only records, so its figure is an
 * estimate.
 */
public final class ReuseHint {
  private static final int LATEST_RUNS = 10;

  record Saving(Path run, long requests) {}

  private ReuseHint() {}

  public static List<Diagnostic> of(RunCreator creator) {
    ResolvedPlan plan = creator.stored().plan();
    String id = plan.runId().text();
    if (plan.reuse() != null || plan.pins() == null) {
      return List.of();
    }
    return savings(
            creator.host(),
            new Compiled(plan, creator.documents(), creator.addresses()),
            latestRuns(plan).stream().filter(folder -> !Runs.id(folder).equals(id)).toList(),
            /* atBest= */ false)
        .stream()
        .limit(1)
        .map(best ->
            Diagnostic.about(
                "",
                Code.REUSE_POSSIBLE,
                Words.fill(
                    "`{}` has values that this run makes again; reusing them would save about {}",
                    Runs.id(best.run),
                    Words.count(best.requests, "request")),
                Words.fill(
                    "submit with `--reuse {}`, and cancel this run if it has begun",
                    Runs.id(best.run))))
        .toList();
  }

  /** The latest runs of the plan's name, newest first. */
  static List<Path> latestRuns(ResolvedPlan plan) {
    String id = plan.runId().text();
    return Runs.named(plan.workspace(), RunId.nameIn(id).orElse(id)).reversed().stream()
        .limit(LATEST_RUNS)
        .toList();
  }

  /**
   * The largest first. {@code atBest} assumes that a changed seed still has all its earlier rows.
   */
  static List<Saving> savings(Host host, Compiled compiled, List<Path> runs, boolean atBest) {
    return runs.stream()
        .flatMap(folder ->
            RunnerException.catching(
                "", () -> new Saving(folder, savedRequests(host, compiled, folder, atBest)))
                .value()
                .stream())
        .filter(saving -> saving.requests > 0)
        .sorted(Comparator.comparingLong(Saving::requests).reversed())
        .toList();
  }

  private static long savedRequests(Host host, Compiled compiled, Path folder, boolean atBest)
      throws RunnerException {
    ResolvedPlan plan = compiled.plan();
    Run run = Runs.open(host, folder);
    RunSnapshot snapshot = new RunSession(host, run, null).readRecords();
    long rows = 0;
    for (PlannedShard shard :
        snapshot.state().isOver() ? run.plan().shards() : List.<PlannedShard>of()) {
      ShardFacts facts = snapshot.facts(shard.shardIndex());
      long saved =
          facts.stage() == ShardFacts.Stage.WON
              ? shard.recordRange().length() - facts.rejected()
              : facts.rows(true);
      rows +=
          Math.clamp(
              plan.invocation().authored().numRecords() - shard.recordRange().startIndex(),
              0,
              saved);
    }
    Definition now = PlanInputs.of(plan, compiled.documents()).definition();
    return rows == 0
        ? 0
        : rows
            * ReuseChoice.requestsSavedByEachRow(
                Definition.of(run.plan(), run.builder(), run.wheels()),
                now.withDoubts(Doubts.ofServices(now)),
                atBest);
  }
}
