package dev.plumbline.runner.doctor;

import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.runs.LooseJobs;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;

/** Runs in the trial's watcher: submits a job on hold, as for a retry, and cancels it. */
public final class WatcherTrial {
  private WatcherTrial() {}

  public static void run(Host host, ResolvedPlan plan) throws RunnerException {
    LooseJobs.of(host, plan)
        .trySubmitting()
        .map(reason ->
            SiteCheck.failed(
                SiteCheck.Subject.WATCHER,
                "it starts, but cannot submit a retry. " + reason,
                "set `watcher.partition` to nodes that may submit, or ask the administrators to add them to `AllocNodes`; `plumb run` works without it"))
        .orElse(SiteCheck.passed(SiteCheck.Subject.WATCHER, "it starts, and can submit jobs"))
        .write(plan);
  }
}
