package dev.plumbline.runner.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Moves;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reuse.Definition;
import dev.plumbline.reuse.Offer;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.wire.MatchSeed;
import dev.plumbline.wire.Preparation;
import java.util.List;

/**
 * Finds the records of the run {@code now} that have the same seed rows as an earlier run's. It
 * reads those rows from the saved values, since the earlier seed may have been overwritten.
 */
record Matching(Host host, Definition earlier, Definition now) {
  Moves match(List<Offer> offers, Preparation preparation) throws RunnerException {
    ResolvedPlan plan = now.plan();
    PlannedWork work = new PlannedWork(plan, now.builder());
    WorkerMessages messages = new WorkerMessages(work);
    MatchSeed request =
        new MatchSeed(
            preparation,
            messages.seededBuilder(),
            messages.seed(PinnedFiles.seed(host, work), earlier.plan().shuffleId()),
            plan.records().length(),
            offers.stream()
                .map(offer ->
                    Segment.of(
                        new Reuse.Part(offer.records(), List.of(), true, offer.saved(), null),
                        offer.saved(),
                        earlier.builder()))
                .toList(),
            requireNonNull(earlier.comparedWith(now).graph()).columns().stream()
                .flatMap(column -> column.writes().stream())
                .toList());
    return PythonWorker.of(host, plan)
        .follow(MatchSeed.COMMAND, request, _ -> {})
        .orElseThrow(fault ->
            RunnerException.of(Code.REUSE_SOURCE, "{}", fault.text())
                .help("mend that, or make all rows again with `--new`, and without `--reuse`"))
        .moves();
  }
}
