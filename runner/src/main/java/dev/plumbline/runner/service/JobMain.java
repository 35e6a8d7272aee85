package dev.plumbline.runner.service;

import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.journal.ProcessId;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.jobs.NetworkTrial;
import dev.plumbline.runner.node.jobs.PreviewJob;
import dev.plumbline.runner.node.jobs.ShardJob;
import dev.plumbline.runner.node.jobs.SiteTrial;
import dev.plumbline.runner.node.serving.PortHolder;
import dev.plumbline.runner.project.inputs.SeedPipe;
import dev.plumbline.runner.protocol.Attempt;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.protocol.Watcher;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.store.PreviewFolder;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Processes;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Traces;
import dev.plumbline.state.Job;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;

/**
 * The entry point of a run's scripts: {@code plumb --inside RUN_DIR DIGEST ROLE...}. Users do not
 * call it.
 */
public final class JobMain {
  private static final Duration QUEUE_POLL_INTERVAL = Duration.ofSeconds(5);
  private static final Duration LOCAL_POLL_INTERVAL = Duration.ofMillis(500);

  private JobMain() {}

  public static void main(String[] words) {
    int exit = 70;
    try {
      exit = run(Host.current(), List.of(words).subList(1, words.length)) ? 0 : 1;
    } catch (RunnerException exception) {
      JobLog.print(exception.reason());
      exit = 1;
    } catch (RuntimeException | Error bug) {
      JobLog.print("this is a bug in Plumbline: " + String.join("\n", Traces.of(bug)));
    } finally {
      Runtime.getRuntime().halt(exit);
    }
  }

  private static boolean run(Host host, List<String> words) throws RunnerException {
    if (words.getFirst().equals(PortHolder.ROLE)) {
      PortHolder.serve(words.subList(1, words.size()));
      return true;
    }
    if (words.getFirst().equals(SeedPipe.ROLE)) {
      return SeedPipe.serve();
    }
    if (words.getFirst().equals(NetworkTrial.ROLE)) {
      NetworkTrial.answer(words.get(1), Integer.parseInt(words.get(2)));
      return true;
    }
    if (words.get(2).startsWith("try-")) {
      trial(host, Plans.in(host, Path.of(words.getFirst())).plan(), words.get(2));
      return true;
    }
    if (words.get(2).equals("preview")) {
      return preview(host, new PreviewFolder(Path.of(words.getFirst())));
    }
    Run run = Runs.open(host, Path.of(words.getFirst()));
    if (!run.stored().digest().hex().equals(words.get(1))) {
      throw RunnerException.of(
              Code.PLAN_REFERENCE, "the plan is not the one that this job was submitted for")
          .help("restore it");
    }
    List<Long> numbers = words.stream().skip(3).map(Long::valueOf).toList();
    return words.get(2).equals("job")
        ? attempt(host, run, numbers)
        : watch(new Session(host, run, numbers.isEmpty() ? null : numbers.getFirst()));
  }

  private static boolean preview(Host host, PreviewFolder folder) throws RunnerException {
    ResolvedPlan plan = Plans.in(host, folder.root()).plan();
    try (Interrupt interrupt = new Interrupt()) {
      return new PreviewJob(host, Schedulers.of(host, plan).allocation(), folder, plan, interrupt)
          .run();
    }
  }

  private static void trial(Host host, ResolvedPlan plan, String role) throws RunnerException {
    if (role.equals("try-job")) {
      new SiteTrial(host, plan, Schedulers.of(host, plan).allocation()).run();
    } else {
      TrialJobs.of(host, plan).trySubmitting().write(plan);
    }
  }

  private static boolean attempt(Host host, Run run, List<Long> numbers) throws RunnerException {
    ProcessId process = new Processes(host).self(null);
    Allocation allocation = Schedulers.of(host, run.plan()).allocation();
    ProcessId self = new ProcessId(allocation.ownNode(), process.pid(), process.startTicks(), null);
    Optional<Attempt> attempt =
        Attempt.begin(
            run,
            numbers.getFirst().intValue(),
            new Job.ArrayTask(numbers.get(1), numbers.get(2)),
            self,
            InstantSource.system());
    if (attempt.isEmpty()) {
      JobLog.print("this job's attempt has ended, or is another job's");
      return false;
    }
    try (Interrupt interrupt = new Interrupt()) {
      return ShardJob.on(host, allocation, attempt.get(), interrupt).run();
    }
  }

  private static boolean watch(Session session) throws RunnerException {
    Watcher watcher = new Watcher(session.reconciler(), session.scheduler(), session.job());
    for (int steps = 1; ; steps++) {
      try {
        if (watcher.step()) {
          return true;
        }
      } catch (RunnerException exception) {
        if (!exception.isTemporary() || isDeleted(session.run())) {
          watcher.giveUp();
          throw exception;
        }
        JobLog.print(exception.reason());
      } catch (RuntimeException bug) {
        watcher.giveUp();
        throw bug;
      }
      Interrupt.sleep(
          session.job() == null
              ? LOCAL_POLL_INTERVAL
              : QUEUE_POLL_INTERVAL.multipliedBy(Math.min(steps, 6)));
    }
  }

  /** A run that merely cannot be read is not deleted. */
  private static boolean isDeleted(Run run) {
    return run.store().view().read(new RelativePath(RunFolder.RUN), 0) instanceof RunView.Absent;
  }
}
