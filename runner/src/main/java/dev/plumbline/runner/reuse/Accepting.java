package dev.plumbline.runner.reuse;

import dev.plumbline.compiler.Acceptance;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.contracts.Reject;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reuse.Definition;
import dev.plumbline.reuse.Offer;
import dev.plumbline.reuse.ReuseChoice;
import dev.plumbline.runner.locking.Bundle;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.saved.Offers;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Plans the run that has an ended run's rows, and rejects its failed records. */
public final class Accepting {
  private Accepting() {}

  /** {@code handle} names the run in the commands that are suggested. */
  public static Compiled compile(
      Host host, RunSession session, String handle, Consumer<String> progress)
      throws RunnerException {
    Run run = session.run();
    ResolvedPlan plan = run.plan();
    RunState state = session.readRecords().state();
    if (state == RunState.SUCCEEDED || !state.isOver()) {
      throw RunnerException.of(
              Code.REUSE_SOURCE,
              "the run `{}` has not failed: its state is `{}`",
              plan.runId(),
              state)
          .help("see `plumb status {}`", handle);
    }
    progress.accept("verifying " + plan.runId());
    Definition definition = Definition.of(plan, run.builder(), run.wheels());
    Offers offers = new Offers(PythonWorker.of(host, plan), run, definition.builder());
    List<Offer> rows = new ArrayList<>();
    List<Reject> failed = new ArrayList<>();
    for (PlannedShard shard : plan.shards()) {
      Offers.Tried tried =
          offers
              .tried(shard)
              .orElseThrow(() ->
                  RunnerException.of(
                          Code.REUSE_SOURCE,
                          "shard {} has records that were neither made nor listed as failed",
                          shard.shardIndex())
                      .help(
                          "`plumb retry {}` tries them, and `plumb merge {} --incomplete DEST` writes the rows so far",
                          handle,
                          handle));
      rows.addAll(tried.offers());
      failed.addAll(tried.failed());
    }
    if (rows.isEmpty() || failed.isEmpty()) {
      throw RunnerException.of(
              Code.REUSE_SOURCE,
              "the run `{}` has no {}",
              plan.runId(),
              rows.isEmpty() ? "rows" : "failed records")
          .help("`plumb status {}` says why it has failed", handle);
    }
    Reuse reuse =
        new Judging(host, definition)
            .withTexts(
                rows.stream()
                    .map(offer -> ReuseChoice.asItIs(offer, definition))
                    .filter(Reuse.Part::isWhole)
                    .toList(),
                texts ->
                    ReuseChoice.accepting(
                        run.stored().reference(), definition, rows, failed, texts));
    if (plan.hasTarget() && !reuse.keeping().reachesTarget()) {
      throw RunnerException.of(
              Code.REUSE_SOURCE, "the run `{}` has fewer rows than its `keep.rows`", plan.runId())
          .help("set `invocation.max_rejected`, and submit that with `--reuse {}`", handle);
    }
    return new Acceptance(
            plan,
            run.dependencies(),
            Packaged.VERSION,
            Bundle.store(host, plan.workspace(), new ResultCache(host), progress))
        .compile(reuse);
  }
}
