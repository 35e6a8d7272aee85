package dev.plumbline.runner.node.jobs;

import dev.plumbline.dispatch.Workload;
import dev.plumbline.journal.Failure;
import dev.plumbline.launch.JobSecrets;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.pace.Bounds;
import dev.plumbline.pace.Governor;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.RetryPolicy;
import dev.plumbline.resolve.Concurrency;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.JobClock;
import dev.plumbline.runner.node.JobHost;
import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.node.serving.NodeServers;
import dev.plumbline.runner.node.serving.Servers;
import dev.plumbline.runner.node.serving.Serving;
import dev.plumbline.runner.node.workers.Generation;
import dev.plumbline.runner.node.workers.WorkerLink;
import dev.plumbline.runner.node.workers.WorkerProcess;
import dev.plumbline.runner.node.workers.Workers;
import dev.plumbline.runner.protocol.ProgressLog;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Processes;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.wire.Preparation;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * All that a job uses besides files. The simulation has its own clock, servers and workers.
 *
 * @param openFiles how many files and sockets the job may have open
 */
public record Machine(
    JobClock clock,
    Allocation allocation,
    Logs logs,
    Servers servers,
    WorkerLink.Launcher workers,
    int cpus,
    long openFiles) {
  private static final int FILES_BESIDES_REQUESTS = 256;

  /**
   * {@code host} comes from {@link JobHost}. The JVM has raised its limit of open files as far as
   * it may.
   */
  static Machine of(
      Host host, ResolvedPlan plan, Allocation allocation, Path logFolder, Interrupt interrupt) {
    Logs logs = new Logs(JobSecrets.scrubber(plan, host.environment()), logFolder);
    return new Machine(
        JobClock.system(interrupt),
        allocation,
        logs,
        new NodeServers(host, allocation, logs),
        (preparation, listener) ->
            WorkerProcess.start(PythonWorker.of(host, plan), preparation, logs, listener),
        Math.min(plan.client().authored().cpus(), Runtime.getRuntime().availableProcessors()),
        Processes.limit("Max open files").orElse((long) Integer.MAX_VALUE));
  }

  Machine withOneWorker(WorkerLink.Launcher launcher) {
    return new Machine(clock, allocation, logs, servers, launcher, 1, openFiles);
  }

  /** When the job must begin to stop. */
  Instant deadline(ResolvedPlan plan) {
    long limit = plan.submission().timeLimit().billedSeconds();
    return allocation
        .endTime()
        .orElse(clock.instant().plusSeconds(limit))
        .minusSeconds(RetryPolicy.secondsToShutDown(limit));
  }

  /** Starts the first workers. */
  Generation generation(
      PlannedWork work,
      Workload workload,
      Preparation preparation,
      ProgressLog progress,
      Serving serving)
      throws AttemptStoppedException, RunnerException {
    Governor governor =
        new Governor(
            withinOpenFiles(work.bounds()),
            Concurrency.recordCap(work.plan().invocation().authored()),
            cpus,
            work.hasOtherSteps());
    return new Generation(
        new Generation.Task(workload, governor, Duration.ofSeconds(work.longestTimeout())),
        progress,
        new Workers(workers, preparation, clock),
        serving,
        clock,
        logs);
  }

  /**
   * Lowers the bounds of {@code auto} to what the node allows. An endpoint has two sockets for each
   * request.
   */
  private List<Bounds> withinOpenFiles(List<Bounds> aliases) throws AttemptStoppedException {
    long requests =
        aliases.stream()
            .filter(each -> each.replicas() > 0)
            .mapToLong(each -> each.isAuto() ? 1 : each.most())
            .sum();
    long needed = 2 * requests + FILES_BESIDES_REQUESTS;
    if (openFiles < needed) {
      throw new AttemptStoppedException(
          Failure.Cause.SETUP,
          "{} requests at once need {} open files, and the node's hard limit (`ulimit -Hn`) is {}",
          requests,
          needed,
          openFiles);
    }
    // A third socket allows for idle connections, while the pace changes.
    long spare =
        (openFiles - needed) / 3 / Math.max(1, aliases.stream().filter(Bounds::isAuto).count());
    return aliases.stream().map(each -> each.isAuto() ? each.atMost(spare) : each).toList();
  }
}
