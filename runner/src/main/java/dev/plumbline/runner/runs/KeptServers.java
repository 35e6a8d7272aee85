package dev.plumbline.runner.runs;

import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.platform.Platform;
import dev.plumbline.preview.PreviewServers;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.store.PreviewFolder;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.RunnerException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;

/** A preview's job, as a command sees it. */
public record KeptServers(
    PreviewFolder folder, PreviewServers servers, ResolvedPlan plan, Host host) {
  private static final Duration STOP_TIMEOUT = Duration.ofMinutes(2);

  /**
   * The workspace's jobs that are queued or running. The scheduler is asked only about those that
   * have not said that they ended.
   */
  public static List<KeptServers> in(Workspace workspace, Host host) {
    return PreviewFolder.in(workspace).stream()
        .flatMap(folder ->
            folder.servers().filter(servers -> !servers.state().isOver()).stream()
                .flatMap(servers ->
                    RunnerException.catching(
                        "",
                        () ->
                            new KeptServers(
                                folder, servers, Plans.in(host, folder.root()).plan(), host))
                        .value()
                        .stream()))
        .filter(kept ->
            RunnerException.catching("", () -> !kept.jobs().live().isEmpty()).value().orElse(true))
        .toList();
  }

  /** Ends some of the workspace's jobs, and returns them. */
  public static List<KeptServers> stop(
      Workspace workspace, Host host, Predicate<KeptServers> isUnwanted) throws RunnerException {
    List<KeptServers> unwanted = in(workspace, host).stream().filter(isUnwanted).toList();
    for (KeptServers kept : unwanted) {
      kept.stop();
    }
    return unwanted;
  }

  /** On a machine without a queue, a run needs the GPUs that a preview has kept. */
  public static void makeRoomFor(ResolvedPlan plan, Host host) throws RunnerException {
    if (plan.resolvedGpusPerNode() > 0 && !Platform.of(plan).hasQueue()) {
      stop(plan.workspace(), host, kept -> kept.plan.resolvedGpusPerNode() > 0);
    }
  }

  public int gpus() {
    return plan.nodeCount() * plan.resolvedGpusPerNode();
  }

  public LooseJobs jobs() throws RunnerException {
    return LooseJobs.in(folder.path(), host, plan);
  }

  /** The command that submitted the job may have been killed before it released it. */
  public void releaseIfHeld() throws RunnerException {
    for (ObservedJob job :
        servers.state() == PreviewServers.State.QUEUED ? jobs().live() : List.<ObservedJob>of()) {
      jobs().scheduler().release(job.id());
    }
  }

  /** Returns when the servers have stopped. */
  public void stop() throws RunnerException {
    LooseJobs jobs = jobs();
    jobs.cancel();
    Instant timeout = Instant.now().plus(STOP_TIMEOUT);
    for (long pause = 50; !jobs.live().isEmpty(); pause = Math.min(2 * pause, 2000)) {
      if (Instant.now().isAfter(timeout)) {
        throw RunnerException.of(
                Code.UNAVAILABLE, "the preview's job was cancelled, but has not ended yet")
            .help("`plumb runs` lists it until it has");
      }
      Interrupt.sleep(Duration.ofMillis(pause));
    }
    Folders.discard(folder.root());
  }
}
