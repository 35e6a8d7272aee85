package dev.plumbline.runner.stages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.JobNames;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.protocol.StageReconciler;
import dev.plumbline.runner.protocol.StageScheduler;
import dev.plumbline.runner.protocol.Watcher;
import dev.plumbline.runner.runs.RunCreator;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.runs.Schedulers;
import dev.plumbline.runner.runs.Supplies;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.store.DiskStore;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.StageProgress;
import dev.plumbline.stages.Workflow;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.Recorded;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A workflow's folder, with all that this process needs to drive its stages. */
public final class WorkflowSession implements StageReconciler.Stages {
  private final Host host;
  private final Path folder;
  private final Records records;
  private final Recorded<Workflow> workflow;
  private Supplies supplies;
  private BiConsumer<RunCreator, List<Diagnostic>> onNewRun = (_, _) -> {};

  public WorkflowSession(Host host, Path folder) throws RunnerException {
    this.host = host;
    this.folder = folder;
    this.records = new Records(DiskStore.at(folder));
    this.workflow = records.require(Workflow.FORMAT, Workflow.FILE);
    this.supplies = new Supplies(host, /* downloads= */ false, _ -> {});
  }

  /** {@code listener} hears of each run that this process creates, with the warnings about it. */
  public WorkflowSession using(Supplies given, BiConsumer<RunCreator, List<Diagnostic>> listener) {
    supplies = given;
    onNewRun = listener;
    return this;
  }

  public Path folder() {
    return folder;
  }

  public Workflow workflow() {
    return workflow.value();
  }

  public Sha256 digest() {
    return workflow.digest();
  }

  public StageReconciler reconciler() {
    return new StageReconciler(records, workflow().stages().size(), this);
  }

  /** The run of each stage that has begun. */
  public List<RunId> runs() throws RunnerException {
    return StageProgress.runsIn(StageReconciler.journal(records));
  }

  public Path folderOf(RunId run) {
    return Path.of(Workflows.workspaceOf(folder).run(run).root().text());
  }

  /**
   * The run under the workflow's watcher. {@code job} is this process's id if it is that watcher.
   */
  public RunSession session(RunId id, @Nullable Long job) throws RunnerException {
    Run run = Runs.open(host, folderOf(id));
    return new RunSession(host, run, job)
        .through(own -> new StageScheduler(own, run.names(), scheduler(run.plan())));
  }

  /** Whether a stage has ended with rows that its files may no longer give. */
  boolean isOutdated() throws RunnerException {
    StagePlanner planner = planner();
    List<Workflow.Finished> earlier = new ArrayList<>();
    for (RunId run : runs()) {
      if (planner.isOutdated(folderOf(run), earlier)) {
        return true;
      }
      Optional<CollectionResult> result = session(run, null).result();
      if (result.isEmpty()) {
        return false;
      }
      earlier.add(planner.finished(folderOf(run)));
    }
    return false;
  }

  @Override
  public RunId begin(List<RunId> runs) throws RunnerException {
    List<Workflow.Finished> earlier = new ArrayList<>();
    for (RunId run : runs) {
      earlier.add(planner().finished(folderOf(run)));
    }
    StagePlanner.Choice choice = planner().choose(earlier);
    RunCreator creator = RunCreator.of(host, choice.compiled());
    RunId id = new RunId(Runs.id(choice.folder()));
    if (Runs.isRun(choice.folder())) {
      creator.connect(Runs.open(host, choice.folder()));
      session(id, null).resume(Optional.empty(), supplies);
    } else {
      Result<RunCreator.Opened> opened = creator.open(RunCreator.Match.SAME_WORK, supplies);
      RunnerException.valueOrThrow(opened);
      onNewRun.accept(creator, opened.diagnostics());
    }
    return id;
  }

  @Override
  public RunId resume(RunId run) throws RunnerException {
    RunId id = new RunId(Runs.id(Runs.accepting(host, folderOf(run))));
    session(id, null).resume(Optional.empty(), supplies);
    return id;
  }

  @Override
  public StageProgress.Latest look(RunId run) throws RunnerException {
    RunSession session = session(run, null);
    RunState state = session.readRecords().state();
    return new StageProgress.Latest(
        state,
        state == RunState.SUCCEEDED
            && session.result().filter(result -> result.actualRecords() == 0).isPresent());
  }

  @Override
  public Watcher watcher(RunId run, @Nullable Long job) throws RunnerException {
    RunSession session = session(run, job);
    return new Watcher(session.reconciler(), session.scheduler(), job);
  }

  @Override
  public void dismissWatchers(RunId run) throws RunnerException {
    Watcher.dismissAll(scheduler(Plans.in(host, folderOf(run)).plan()));
  }

  private StagePlanner planner() {
    return new StagePlanner(
        host,
        workflow(),
        Reads.modified(folder.resolve(Workflow.FILE.text())).orElse(Instant.MAX),
        supplies.progress());
  }

  private Scheduler scheduler(ResolvedPlan any) throws RunnerException {
    JobNames names =
        new JobNames(
            "plumb-"
                + Sha256.of((Runs.id(folder) + digest()).getBytes(UTF_8)).hex().substring(0, 10)
                + "-");
    return Schedulers.of(host, any).open(names, new AbsolutePath(folder.toString()), records);
  }
}
