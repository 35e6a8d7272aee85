package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Numbered;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.joins.AttemptJoin;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.journal.Outcome;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.Job;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RetryPlan;
import dev.plumbline.state.RetryStatus;
import java.util.List;

/**
 * Records a held job array as the result of a submission, and releases it. Every record is derived
 * from the journal entry, so concurrent processes write the same bytes.
 */
record SubmissionRecorder(Run run, Journal journal, Scheduler scheduler) {
  private static final Numbered RETRY = new Numbered("retry-", 4);

  void adopt(int number, JournalEntry entry, Outcome proposal) throws RunnerException {
    Long job = journal.conclude(number, proposal).job();
    if (job == null) {
      return; // The submission was abandoned first. The next reconciliation cancels the job.
    }
    Decision.Submit array = (Decision.Submit) entry.decision();
    run.store().map(array.attempts(), attempt -> record(attempt, job, entry.createdAt()));
    if (array.isRetry()) {
      recordRetry(number, array, job, entry.createdAt());
    }
    if (journal.read().stream()
        .skip(number)
        .noneMatch(later -> later.decision() instanceof Decision.Cancel)) {
      scheduler.release(job);
    }
    journal.markReleased(number);
  }

  private boolean record(Decision.AttemptRef attempt, long job, Timestamp time)
      throws RunnerException {
    RelativePath file = attempt.folder().resolve(RunFolder.ATTEMPT);
    Recorded<AttemptManifest> manifest =
        run.records()
            .draft(
                AttemptManifest.FORMAT,
                file,
                new AttemptManifest(
                    new AttemptKey(
                        run.plan().runId(),
                        ShardId.of(attempt.shard()),
                        AttemptId.of(attempt.ordinal())),
                    attempt.ordinal(),
                    time,
                    time,
                    run.stored().reference(),
                    AttemptManifest.State.SUBMITTED,
                    new Job.ArrayTask(job, task(attempt)),
                    null,
                    null));
    RunnerException.valueOrThrow(AttemptJoin.join(run.stored(), manifest));
    return run.store().create(file, manifest.source().bytes());
  }

  /** These records let an audit detect a lost attempt. */
  private void recordRetry(int number, Decision.Submit array, long job, Timestamp time)
      throws RunnerException {
    long count =
        journal.read().stream()
            .limit(number)
            .filter(each ->
                each.job().isPresent()
                    && each.decision() instanceof Decision.Submit submit
                    && submit.isRetry())
            .count();
    Identifier id = new Identifier(RETRY.of(count));
    RelativePath file = new RelativePath("retries/" + id + "/plan.json");
    List<RetryPlan.Attempt> attempts =
        array.attempts().stream()
            .map(each ->
                new RetryPlan.Attempt(
                    ShardId.of(each.shard()),
                    AttemptId.of(each.ordinal()),
                    each.ordinal(),
                    task(each)))
            .toList();
    ResumeMode resume = run.plan().resumes() ? ResumeMode.ALWAYS : ResumeMode.NEVER;
    Recorded<RetryPlan> plan =
        run.records()
            .draft(
                RetryPlan.FORMAT,
                file,
                new RetryPlan(
                    id, run.plan().runId(), time, run.stored().reference(), resume, attempts));
    run.store().create(file, plan.source().bytes());
    run.records()
        .create(
            RetryStatus.FORMAT,
            new RelativePath("retries/" + id + "/status.json"),
            new RetryStatus(
                id,
                run.plan().runId(),
                new ArtifactReference(run.stored().folder().resolve(file), plan.digest()),
                1,
                time,
                RetryStatus.State.COMPLETED,
                job,
                null));
  }

  private int task(Decision.AttemptRef attempt) {
    return run.plan().arrayTaskOf(attempt.shard());
  }
}
