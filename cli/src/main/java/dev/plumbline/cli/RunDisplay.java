package dev.plumbline.cli;

import dev.plumbline.cli.render.RunSummary;
import dev.plumbline.cli.render.TotalsSummary;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.document.Canonical;
import dev.plumbline.history.History;
import dev.plumbline.history.RunWarnings;
import dev.plumbline.history.Totals;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Selection;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.RunDriver;
import dev.plumbline.runner.runs.RunLogs;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.runs.Supplies;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;

/** Shows a run's progress, warnings and summary. */
final class RunDisplay implements Display, RunDriver.Listener {
  private static final Duration TOTALS_REFRESH_INTERVAL = Duration.ofSeconds(3);

  private final Console console;
  private final RunSession session;
  private final String handle;
  private final RunDriver driver;
  private final Printer printer;
  private final Set<String> warned = new HashSet<>();
  private Instant nextTotalsRefresh = Instant.now().plus(TOTALS_REFRESH_INTERVAL);
  private String totalsText = "";
  private boolean hasShownEnd;
  private String prefix = "plumb: ";
  private boolean reportsProgress;
  private String lastReport = "";
  private final AtomicReference<String> activity = new AtomicReference<>("submitting");

  /** {@code isFoundById} is true if later commands search this run's workspace by default. */
  RunDisplay(Console console, Run run, boolean isFoundById) {
    this(
        console,
        new RunSession(console.host(), run, null),
        handle(console, Runs.folderOf(run.plan()), run.plan(), isFoundById),
        summary -> console.print(summary::text, summary::json));
  }

  RunDisplay(Console console, RunSession session, String handle, Printer printer) {
    this.console = console;
    this.session = session;
    this.driver = new RunDriver(session, this);
    this.handle = handle;
    this.printer = printer;
  }

  interface Printer {
    void print(RunSummary summary) throws RunnerException;
  }

  /** What names this folder's run or workflow in a suggested command. */
  static String handle(Console console, Path folder, ResolvedPlan plan, boolean isFoundById) {
    Path here = console.host().workingDirectory();
    boolean isBuiltIn = plan.selectedProfile().selection().equals(Selection.INJECTED);
    return isFoundById && (!isBuiltIn || folder.startsWith(here.resolve(".plumb")))
        ? Runs.id(folder)
        : Shell.word(
            folder.startsWith(here) && !folder.equals(here) ? here.relativize(folder) : folder);
  }

  @Override
  public RunDisplay current() {
    return this;
  }

  /** Names this run in progress lines, to distinguish it from other runs of the same command. */
  void setPrefix(String name) {
    prefix = "plumb: " + name + ": ";
  }

  @Override
  public void reportProgress(boolean isOn) {
    reportsProgress = isOn;
  }

  RunSession session() {
    return session;
  }

  String handle() {
    return handle;
  }

  @Override
  public void resume(Optional<Integer> shard, boolean downloads) throws RunnerException {
    RunnerException.valueOrThrow(
        ProgressLine.showing(
            console,
            progress ->
                RunnerException.catching(
                    "",
                    () -> {
                      session.resume(shard, new Supplies(console.host(), downloads, progress));
                      return session;
                    })));
  }

  @Override
  public Exit launch() throws RunnerException {
    return show(handOver());
  }

  RunSnapshot handOver() throws RunnerException {
    RunSnapshot snapshot = showingProgress(driver::submit).orElse(null);
    if (snapshot == null) {
      throw RunnerException.of(
              Code.UNAVAILABLE,
              "the run is not yet safely in the queue: {}",
              String.valueOf(activity.get()))
          .help("nothing is lost; continue with `plumb retry {}`", handle);
    }
    return snapshot;
  }

  @Override
  public void unwatched(String reason) {
    console.reportOrDefer(
        List.of(
            Diagnostic.about(
                "",
                Code.RUN_UNWATCHED,
                Words.fill("nothing will retry or merge this run by itself. {}", reason),
                Words.fill(
                    "keep `plumb retry --wait {}` running, or give the profile a `watcher` that Slurm accepts",
                    handle))));
  }

  @Override
  public Exit waitAndShow() throws RunnerException {
    if (awaitEnd()) {
      RunSnapshot end = session.readRecords();
      Exit exit = show(end);
      // Scripts expect a dataset after exit code 0, so a cancelled run also exits with 1.
      return end.state() == RunState.SUCCEEDED ? exit : Exit.REFUSED;
    }
    return interrupted();
  }

  /** After Ctrl-C. */
  Exit interrupted() throws RunnerException {
    RunSnapshot snapshot = session.readRecords();
    if (session.platform().hasQueue()) {
      console.print(RunSummary.left(snapshot, handle, console.json()));
    } else {
      print(snapshot, true);
    }
    return Exit.REFUSED;
  }

  boolean awaitEnd() throws RunnerException {
    return showingProgress(driver::awaitEnd);
  }

  boolean awaitRoomForNext() throws RunnerException {
    return showingProgress(driver::awaitRoomForNext);
  }

  @Override
  public Exit cancel() throws RunnerException {
    return show(session.cancel());
  }

  @Override
  public Exit status() throws RunnerException {
    RunSnapshot recorded = session.readRecords();
    try {
      return show(recorded.state() == RunState.SUCCEEDED ? recorded : driver.follow());
    } catch (RunnerException exception) {
      if (!exception.isTemporary()) {
        throw exception;
      }
      console.reportOrDefer(List.of(exception.toDiagnostic("")));
      print(recorded, false);
      return Exit.UNAVAILABLE;
    }
  }

  @Override
  public Exit watch() throws RunnerException {
    return watch(this::status, () -> hasShownEnd);
  }

  /** Shows the status until {@code isOver}. */
  Exit watch(RunnerException.Work<Exit> status, BooleanSupplier isOver) throws RunnerException {
    try (Interrupt interrupt = new Interrupt()) {
      while (true) {
        if (console.terminal().interactive() && !console.json()) {
          console.write("\033[H\033[2J");
        }
        Exit exit = status.run();
        do {
          if (isOver.getAsBoolean()
              || interrupt.arrivesWithin(driver.pollInterval().plusSeconds(2))) {
            return exit;
          }
        } while (driver.isResting());
      }
    }
  }

  Exit show(RunSnapshot snapshot) throws RunnerException {
    print(snapshot, true);
    return snapshot.state() == RunState.FAILED ? Exit.REFUSED : Exit.HOLDS;
  }

  private void print(RunSnapshot snapshot, boolean isSeen) throws RunnerException {
    hasShownEnd = snapshot.state().isOver();
    boolean hasLostItsDataset = session.hasLostItsDataset(snapshot);
    if (hasLostItsDataset) {
      console.reportOrDefer(
          List.of(
              Diagnostic.about(
                  "",
                  Code.DATASET_MISSING,
                  Words.fill(
                      "the run was merged, but its dataset in `{}` is missing or incomplete",
                      snapshot.plan().destination().root()),
                  Words.fill("`plumb merge {}` makes it again from the shards", handle))));
    }
    RunSummary summary =
        new RunSummary(
            snapshot,
            session.history(snapshot),
            session.loading(snapshot),
            handle,
            isSeen,
            hasLostItsDataset,
            snapshot.state() == RunState.SUCCEEDED ? session.result() : Optional.empty(),
            new RunLogs(session.run(), snapshot)::lastLines);
    printer.print(summary);
  }

  /**
   * Prints each kind of warning once, as soon as it applies, so that the user can stop a bad run
   * early.
   */
  private void warnEarly(RunSnapshot snapshot) throws RunnerException {
    if (console.json()
        || snapshot.state() != RunState.RUNNING
        || Instant.now().isBefore(nextTotalsRefresh)) {
      return;
    }
    nextTotalsRefresh = Instant.now().plus(TOTALS_REFRESH_INTERVAL);
    History history = session.history(snapshot);
    Totals totals = Totals.of(history);
    totalsText =
        TotalsSummary.line(totals)
            .filter(_ -> !console.terminal().interactive())
            .map(line -> "; " + line)
            .orElse("");
    for (RunWarnings.Warning warning : RunWarnings.of(history, totals)) {
      if (warned.add(warning.kind())) {
        ProgressLine.printAbove(console, "warning: " + Words.printable(warning.message()));
      }
    }
  }

  @Override
  public void observed(RunSnapshot snapshot) throws RunnerException {
    warnEarly(snapshot);
    activity.set(RunSummary.line(snapshot, session.loading(snapshot)) + totalsText);
    if (reportsProgress && console.json()) {
      String report = Canonical.COMPACT.text(RunSummary.progress(snapshot)).strip();
      if (!report.equals(lastReport)) {
        console.note(report);
      }
      lastReport = report;
    }
  }

  @Override
  public void delayed(String reason) {
    activity.set("waiting, since " + reason);
  }

  private <T> T showingProgress(RunnerException.Work<T> work) throws RunnerException {
    return RunnerException.valueOrThrow(
        ProgressLine.showing(
            console, () -> prefix + activity.get(), () -> RunnerException.catching("", work)));
  }
}
