package dev.plumbline.runner.inside;

import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.journal.ProcessId;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.doctor.NetworkTrial;
import dev.plumbline.runner.doctor.SiteTrial;
import dev.plumbline.runner.doctor.WatcherTrial;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.jobs.PreviewJob;
import dev.plumbline.runner.node.jobs.ShardJob;
import dev.plumbline.runner.node.serving.PortHolder;
import dev.plumbline.runner.project.inputs.SeedPipe;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.protocol.Watcher;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.runs.Schedulers;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.stages.Workflows;
import dev.plumbline.runner.store.DiskStore;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.store.PreviewFolder;
import dev.plumbline.runner.store.Store;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Processes;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Traces;
import dev.plumbline.stages.Workflow;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/** Carries out the {@link Role} of {@code plumb --inside}. Users do not call it. */
public final class JobMain {
  private static final Duration QUEUE_POLL_INTERVAL = Duration.ofSeconds(5);
  private static final Duration LOCAL_POLL_INTERVAL = Duration.ofMillis(500);

  private JobMain() {}

  public static void main(String[] words) {
    int exit = 70;
    try {
      exit = run(Host.current(), Role.of(List.of(words).subList(1, words.length))) ? 0 : 1;
    } catch (RunnerException exception) {
      JobLog.print(exception.reason());
      exit = 1;
    } catch (RuntimeException | Error bug) {
      JobLog.print("this is a bug in Plumbline: " + String.join("\n", Traces.of(bug)));
    } finally {
      Runtime.getRuntime().halt(exit);
    }
  }

  /** Whether the process has done its work. */
  private static boolean run(Host host, Role role) throws RunnerException {
    return switch (role) {
      case Role.RunShard shard -> attempt(host, open(host, shard.folder(), shard.digest()), shard);
      case Role.Watch watch -> watch(host, watch);
      case Role.Preview(Path folder) -> preview(host, new PreviewFolder(folder));
      case Role.ParseSeed() -> SeedPipe.serve();
      case Role.HoldPorts(List<String> ports) -> {
        PortHolder.serve(ports);
        yield true;
      }
      case Role.AnswerTrial(String address, int port) -> {
        NetworkTrial.answer(address, port);
        yield true;
      }
      case Role.TryJob(Path folder) -> {
        ResolvedPlan plan = Plans.in(host, folder).plan();
        new SiteTrial(host, plan, Schedulers.of(host, plan).allocation()).run();
        yield true;
      }
      case Role.TryWatcher(Path folder) -> {
        WatcherTrial.run(host, Plans.in(host, folder).plan());
        yield true;
      }
    };
  }

  private static Run open(Host host, Path folder, String digest) throws RunnerException {
    Run run = Runs.open(host, folder);
    if (!run.stored().digest().hex().equals(digest)) {
      throw RunnerException.of(
              Code.PLAN_REFERENCE, "the plan is not the one that this job was submitted for")
          .help("restore it");
    }
    return run;
  }

  private static boolean preview(Host host, PreviewFolder folder) throws RunnerException {
    ResolvedPlan plan = Plans.in(host, folder.root()).plan();
    try (Interrupt interrupt = new Interrupt()) {
      return new PreviewJob(host, Schedulers.of(host, plan).allocation(), folder, plan, interrupt)
          .run();
    }
  }

  private static boolean attempt(Host host, Run run, Role.RunShard role) throws RunnerException {
    ProcessId process = new Processes(host).self(null);
    Allocation allocation = Schedulers.of(host, run.plan()).allocation();
    ProcessId self = new ProcessId(allocation.ownNode(), process.pid(), process.startTicks(), null);
    Optional<Attempt> attempt =
        Attempt.begin(run, role.submission(), role.task(), self, InstantSource.system());
    if (attempt.isEmpty()) {
      JobLog.print("this job's attempt has ended, or is another job's");
      return false;
    }
    try (Interrupt interrupt = new Interrupt()) {
      return ShardJob.on(host, allocation, attempt.get(), interrupt).run();
    }
  }

  private static boolean watch(Host host, Role.Watch role) throws RunnerException {
    if (!Workflows.isWorkflow(role.folder())) {
      RunSession session =
          new RunSession(host, open(host, role.folder(), role.digest()), role.job());
      Watcher watcher = new Watcher(session.reconciler(), session.scheduler(), role.job());
      return repeat(
          watcher::step,
          watcher::giveUp,
          session.run().store(),
          new RelativePath(RunFolder.RUN),
          role);
    }
    WorkflowSession session = new WorkflowSession(host, role.folder());
    if (!session.digest().hex().equals(role.digest())) {
      throw RunnerException.of(
              Code.PLAN_REFERENCE, "the workflow is not the one that this job was submitted for")
          .help("restore it");
    }
    RunId first = session.runs().getFirst();
    return repeat(
        () -> session.reconciler().watch(role.job()),
        () -> session.dismissWatchers(first),
        DiskStore.at(role.folder()),
        Workflow.FILE,
        role);
  }

  private interface GiveUp {
    void run() throws RunnerException;
  }

  /** Repeats a watcher's step until it may exit, or {@code record} is deleted from the store. */
  private static boolean repeat(
      RunnerException.Work<Boolean> step,
      GiveUp giveUp,
      Store store,
      RelativePath record,
      Role.Watch role)
      throws RunnerException {
    for (int steps = 1; ; steps++) {
      try {
        if (step.run()) {
          return true;
        }
      } catch (RunnerException exception) {
        // A record that merely cannot be read is not deleted.
        if (!exception.isTemporary() || store.view().read(record, 0) instanceof RunView.Absent) {
          giveUp.run();
          throw exception;
        }
        JobLog.print(exception.reason());
      } catch (RuntimeException bug) {
        giveUp.run();
        throw bug;
      }
      Interrupt.sleep(
          role.job() == null
              ? LOCAL_POLL_INTERVAL
              : QUEUE_POLL_INTERVAL.multipliedBy(Math.min(steps, 6)));
    }
  }
}
