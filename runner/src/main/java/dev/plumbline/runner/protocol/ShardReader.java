package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.JournalSummary;
import dev.plumbline.reconcile.ShardFacts;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.SchedulerObservation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads only those records of a shard that are needed to know its state. */
record ShardReader(Run run, JournalSummary journalSummary) {

  ShardFacts read(int shard) throws RunnerException {
    int ordinal = journalSummary.ordinal(shard);
    if (ordinal == 0) {
      return ShardFacts.UNTRIED;
    }
    ShardId id = ShardId.of(shard);
    if (run.store().exists(RunFolder.of(id).resolve(RunFolder.WINNER))) {
      return ShardFacts.won(
          rejected(run.plan(), run.records(), RunFolder.of(id, ordinal)),
          run.plan().keep().keepsAll() ? null : progress(id, ordinal));
    }
    Records records = run.records();
    RelativePath folder = RunFolder.of(id, ordinal);
    Optional<AttemptManifest> verdict =
        records.value(AttemptManifest.FORMAT, folder.resolve(RunFolder.VERDICT));
    Progress progress = progress(id, ordinal);
    if (verdict.isPresent() && verdict.get().state() == AttemptManifest.State.SUCCEEDED) {
      return new ShardFacts(
          ShardFacts.Stage.SUCCEEDED,
          records.value(Failure.FORMAT, damage(folder)).stream().toList(),
          progress,
          null,
          rejected(run.plan(), records, folder),
          0);
    }
    List<Failure> failures = new ArrayList<>();
    for (int earlier = Math.min(ordinal, journalSummary.attemptsBeforeRetry(shard) + 1);
        earlier < ordinal + (verdict.isPresent() ? 1 : 0);
        earlier++) {
      failures.add(
          records
              .require(Failure.FORMAT, RunFolder.of(id, earlier).resolve(Verdicts.FAILURE))
              .value());
    }
    return verdict.isPresent()
        ? new ShardFacts(
            ShardFacts.Stage.FAILED, failures, progress, null, 0, writtenRows(id, ordinal))
        : new ShardFacts(
            ShardFacts.Stage.OPEN,
            failures,
            progress,
            records
                .value(SchedulerObservation.FORMAT, folder.resolve(RunFolder.OBSERVATION))
                .map(SchedulerObservation::reconciliationDeadline)
                .orElse(null));
  }

  /** The number of records that an attempt rejected. If the plan allows none, no file is read. */
  static long rejected(ResolvedPlan plan, Records records, RelativePath attempt)
      throws RunnerException {
    return plan.allowedRejects(plan.records()).most() == 0
        ? 0
        : records
            .value(CandidateOutputManifest.FORMAT, attempt.resolve(RunFolder.CANDIDATE))
            .map(CandidateOutputManifest::rejectedRecords)
            .orElse(0L);
  }

  private long writtenRows(ShardId shard, int ordinal) throws RunnerException {
    return PartialAttempt.allOf(run, shard, ordinal).stream()
        .findFirst()
        .map(best -> best.candidate().actualRecords())
        .orElse(0L);
  }

  /** An attempt that has not reported progress yet is shown with the rows that it will reuse. */
  private @Nullable Progress progress(ShardId id, int ordinal) {
    boolean resumes = run.plan().resumes();
    for (int each = ordinal; each >= (resumes ? 1 : ordinal); each--) {
      Progress found =
          run.records()
              .advisory(Progress.FORMAT, RunFolder.of(id, each).resolve(Attempt.PROGRESS))
              .orElse(null);
      if (found != null) {
        return each == ordinal
            ? found
            : new Progress(
                found.updatedAt(),
                found.updatedAt(),
                found.rows(),
                found.rows(),
                0,
                false,
                false,
                found.filtered());
      }
    }
    return null;
  }

  /**
   * The file that says why a successful attempt could not be published. Publishing is tried again
   * each time the user continues the run.
   */
  RelativePath damage(RelativePath attempt) {
    return attempt.resolve("damage-" + journalSummary.lastContinue() + ".json");
  }
}
