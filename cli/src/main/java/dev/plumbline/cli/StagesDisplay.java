package dev.plumbline.cli;

import static java.util.Objects.requireNonNull;

import dev.plumbline.cli.render.ReuseSummary;
import dev.plumbline.cli.render.RunSummary;
import dev.plumbline.cli.render.StagesSummary;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.reuse.ReuseHint;
import dev.plumbline.runner.runs.RunCreator;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Supplies;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.StageEntry;
import dev.plumbline.stages.StageProgress;
import dev.plumbline.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Follows a workflow from stage to stage, and shows all stages above the summary of the current
 * one.
 */
final class StagesDisplay implements Display {
  private final Console console;
  private final WorkflowSession session;
  private final boolean isFoundById;
  private final Map<RunId, RunDisplay> displays = new HashMap<>();
  private boolean downloads;
  private boolean reportsProgress;
  private RunState shown = RunState.RUNNING;

  StagesDisplay(Console console, WorkflowSession session, boolean isFoundById) {
    this.console = console;
    this.session = session;
    this.isFoundById = isFoundById;
  }

  WorkflowSession session() {
    return session;
  }

  @Override
  public RunDisplay current() throws RunnerException {
    List<RunId> runs = session.runs();
    if (runs.isEmpty()) {
      throw session
          .reconciler()
          .look()
          .refusal()
          .map(reason ->
              RunnerException.of(Code.STAGE_UNREADY, "the first stage cannot start: {}", reason))
          .orElseGet(() -> RunnerException.of(Code.STAGE_UNREADY, "no stage has started"))
          .help("mend any cause, and submit the run file again");
    }
    if (!displays.containsKey(runs.getLast())) {
      RunSession run = session.session(runs.getLast(), null);
      String handle = RunDisplay.handle(console, session.folder(), run.run().plan(), isFoundById);
      RunDisplay display = new RunDisplay(console, run, handle, this::print);
      display.setPrefix(session.workflow().names().get(runs.size() - 1));
      display.reportProgress(reportsProgress);
      displays.put(runs.getLast(), display);
    }
    return requireNonNull(displays.get(runs.getLast()));
  }

  /** Whether this is the latest stage that has begun. */
  boolean isAt(String stage) throws RunnerException {
    return StageArguments.indexOf(stage, session.workflow()) == session.runs().size() - 1;
  }

  /** One stage's run by itself. */
  RunDisplay stage(String name) throws RunnerException {
    int index = StageArguments.indexOf(name, session.workflow());
    List<RunId> runs = session.runs();
    if (index >= runs.size()) {
      throw RunnerException.of(Code.STAGE_UNREADY, "the stage `{}` has not started", name)
          .help("without `--stage`, `plumb status` shows how far the stages are");
    }
    return new RunDisplay(console, session.session(runs.get(index), null).run(), isFoundById);
  }

  @Override
  public void reportProgress(boolean isOn) {
    reportsProgress = isOn;
  }

  @Override
  public void resume(Optional<Integer> shard, boolean mayDownload) throws RunnerException {
    downloads = mayDownload;
    StageProgress now = session.reconciler().look();
    if (shard.isPresent() || now.state() == RunState.SUCCEEDED) {
      current().resume(shard, downloads);
    } else if (!now.journal().isEmpty()) {
      session.reconciler().order(new StageEntry.Continue());
    }
  }

  @Override
  public Exit launch() throws RunnerException {
    while (!advance().state().isOver()) {
      RunSnapshot snapshot = current().handOver();
      if (!snapshot.state().isOver()) {
        return current().show(snapshot);
      }
    }
    return showRecords();
  }

  @Override
  public Exit waitAndShow() throws RunnerException {
    while (!advance().state().isOver()) {
      if (!current().awaitEnd()) {
        return current().interrupted();
      }
    }
    return showRecords() == Exit.HOLDS && shown == RunState.SUCCEEDED ? Exit.HOLDS : Exit.REFUSED;
  }

  @Override
  public Exit cancel() throws RunnerException {
    session.reconciler().order(new StageEntry.Cancel());
    current().session().cancel();
    advance();
    return showRecords();
  }

  @Override
  public Exit status() throws RunnerException {
    Exit exit = current().status();
    return shown == RunState.FAILED ? Exit.REFUSED : exit;
  }

  @Override
  public Exit watch() throws RunnerException {
    return current().watch(this::status, () -> shown.isOver());
  }

  private Exit showRecords() throws RunnerException {
    current().show(current().session().readRecords());
    return shown == RunState.FAILED ? Exit.REFUSED : Exit.HOLDS;
  }

  private StageProgress advance() throws RunnerException {
    return RunnerException.valueOrThrow(
        ProgressLine.showing(
            console,
            progress ->
                RunnerException.catching(
                    "",
                    () ->
                        session
                            .using(
                                new Supplies(console.host(), downloads, progress), this::announce)
                            .reconciler()
                            .advance())));
  }

  private void announce(RunCreator created, List<Diagnostic> warnings) {
    console.reportOrDefer(warnings);
    if (!session.workflow().request().isCopy()) {
      console.reportOrDefer(ReuseHint.of(created));
    }
    if (!console.json()) {
      ReuseSummary.lines(created.stored().plan())
          .forEach(line -> ProgressLine.printAbove(console, "reuse: " + Words.printable(line)));
    }
  }

  private void print(RunSummary current) throws RunnerException {
    StagesSummary summary = StagesSummary.of(session, current);
    shown = summary.progress().state();
    console.print(summary::text, summary::json);
  }
}
