package dev.plumbline.runner.runs;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.journal.Decision;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.store.DiskStore;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.Job;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Jobs that belong to no run: those of {@code plumb doctor} and {@code plumb preview}. */
public record LooseJobs(JobNames names, Scheduler scheduler) {
  private static final Decision.Submit ONE_JOB =
      new Decision.Submit(List.of(new Decision.AttemptRef(0, 1)), null, List.of(), List.of());

  public static LooseJobs of(Host host, ResolvedPlan plan) throws RunnerException {
    return in(plan.folder().root(), host, plan);
  }

  /** The jobs are named after the folder, which has their scripts. */
  static LooseJobs in(AbsolutePath folder, Host host, ResolvedPlan plan) throws RunnerException {
    JobNames names = new JobNames("plumb-" + folder.lastPart() + "-");
    return new LooseJobs(
        names,
        Schedulers.of(host, plan)
            .open(names, folder, new Records(DiskStore.at(Path.of(folder.text())))));
  }

  /** Why the job was not started, if it was not. */
  public Optional<String> startJob() throws RunnerException {
    Scheduler.Reply reply = scheduler.submitHeld(1, ONE_JOB);
    if (reply instanceof Scheduler.Accepted(long job)) {
      scheduler.release(job);
    }
    return refusal(reply);
  }

  public Optional<String> startWatcher() throws RunnerException {
    return refusal(scheduler.watch(List.of()));
  }

  /** Submits a job on hold, and cancels it. Says why it was refused, if it was. */
  public Optional<String> trySubmitting() throws RunnerException {
    Scheduler.Reply reply = scheduler.submitHeld(2, ONE_JOB);
    if (reply instanceof Scheduler.Accepted(long job)) {
      scheduler.cancel(List.of(new Job.Single(job)));
    }
    return refusal(reply);
  }

  public List<ObservedJob> live() throws RunnerException {
    return scheduler.queue().jobs().stream().filter(ObservedJob::isLive).toList();
  }

  public void cancel() throws RunnerException {
    List<Job> left = live().stream().map(ObservedJob::job).toList();
    if (!left.isEmpty()) {
      scheduler.cancel(left);
    }
  }

  private static Optional<String> refusal(Scheduler.Reply reply) {
    return switch (reply) {
      case Scheduler.Accepted _ -> Optional.empty();
      case Scheduler.Refused refused -> Optional.of(refused.reason());
      case Scheduler.Unanswered _ -> Optional.of("`sbatch` gives no answer");
    };
  }
}
