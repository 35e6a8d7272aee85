package dev.plumbline.cli;

import dev.plumbline.cli.render.RunSummary;
import dev.plumbline.cli.render.TotalsSummary;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.history.History;
import dev.plumbline.history.RunWarnings;
import dev.plumbline.history.Totals;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.Selection;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.service.RunDriver;
import dev.plumbline.runner.service.RunLogs;
import dev.plumbline.runner.service.Session;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/** Shows a run's progress, warnings and summary. */
final class RunDisplay implements RunDriver.Listener {
  private static final Duration BETWEEN_LOOKS_AT_TOTALS = Duration.ofSeconds(3);

  private final Console console;
  private final Session session;
  private final String handle;
  private final RunDriver driver;
  private final Set<String> warned = new HashSet<>();
  private Instant nextLookAtTotals = Instant.now().plus(BETWEEN_LOOKS_AT_TOTALS);
  private String spent = "";
  private String prefix = "plumb: ";
  private final AtomicReference<String> activity = new AtomicReference<>("submitting");

  /** {@code isFoundById} if later commands look in the run's workspace by themselves. */
  RunDisplay(Console console, Run run, boolean isFoundById) {
    Path folder = Path.of(run.plan().folder().root().text());
    Path here = console.host().workingDirectory();
    boolean isBuiltIn = run.plan().selectedProfile().selection().equals(Selection.INJECTED);
    this.console = console;
    this.session = new Session(console.host(), run, null);
    this.driver = new RunDriver(session, this);
    this.handle =
        isFoundById && (!isBuiltIn || folder.startsWith(here.resolve(".plumb")))
            ? run.plan().runId().text()
            : Shell.word(
                folder.startsWith(here) && !folder.equals(here) ? here.relativize(folder) : folder);
  }

  /** For one run of several, whose progress would else look like the last one's. */
  void setPrefix(String name) {
    prefix = "plumb: " + name + ": ";
  }

  Session session() {
    return session;
  }

  String handle() {
    return handle;
  }

  /** Returns once the run can be left alone. */
  Exit launch() throws RunnerException {
    RunSnapshot snapshot = showingProgress(driver::submit).orElse(null);
    if (snapshot == null) {
      throw RunnerException.of(
              Code.UNAVAILABLE,
              "the run is not yet safely in the queue: {}",
              String.valueOf(activity.get()))
          .help("nothing is lost; go on with `plumb retry {}`", handle);
    }
    return show(snapshot);
  }

  @Override
  public void unwatched(String reason) {
    console.hold(
        List.of(
            Diagnostic.about(
                "",
                Code.RUN_UNWATCHED,
                Words.fill("nothing will retry or merge this run by itself. {}", reason),
                Words.fill(
                    "keep `plumb retry --wait {}` running, or give the profile an `image_build` that Slurm takes",
                    handle))));
  }

  /** Returns when the run is over. */
  Exit waitAndShow() throws RunnerException {
    if (awaitEnd()) {
      RunSnapshot end = session.readRecords();
      Exit exit = show(end);
      // A script that goes on after this command relies on a dataset, whoever has cancelled the
      // run.
      return end.state() == RunState.SUCCEEDED ? exit : Exit.REFUSED;
    }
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

  Exit cancel() throws RunnerException {
    return show(session.cancel());
  }

  /** A scheduler that does not answer leaves what the records say. */
  Exit status() throws RunnerException {
    RunSnapshot recorded = session.readRecords();
    try {
      return show(recorded.state() == RunState.SUCCEEDED ? recorded : session.reconciler().look());
    } catch (RunnerException exception) {
      if (!exception.isTemporary()) {
        throw exception;
      }
      console.hold(List.of(exception.toDiagnostic("")));
      print(recorded, false);
      return Exit.UNAVAILABLE;
    }
  }

  /** Shows the status again and again, and changes nothing. */
  Exit watch() throws RunnerException {
    try (Interrupt interrupt = new Interrupt()) {
      while (true) {
        if (console.terminal().interactive() && !console.json()) {
          console.write("\033[H\033[2J");
        }
        Exit exit = status();
        if (session.readRecords().state().isOver()
            || interrupt.arrivesWithin(driver.pollInterval().plusSeconds(2))) {
          return exit;
        }
      }
    }
  }

  Exit show(RunSnapshot snapshot) throws RunnerException {
    print(snapshot, true);
    return snapshot.state() == RunState.FAILED ? Exit.REFUSED : Exit.HOLDS;
  }

  private void print(RunSnapshot snapshot, boolean isSeen) throws RunnerException {
    boolean hasLostItsDataset = session.hasLostItsDataset(snapshot);
    if (hasLostItsDataset) {
      console.hold(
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
            handle,
            isSeen,
            hasLostItsDataset,
            new RunLogs(session.run(), snapshot)::lastLines);
    console.print(summary::text, summary::json);
  }

  /**
   * Says each kind of warning once, as soon as there is reason to, so that a bad run can be
   * stopped.
   */
  private void warnEarly(RunSnapshot snapshot) throws RunnerException {
    if (console.json()
        || snapshot.state() != RunState.RUNNING
        || Instant.now().isBefore(nextLookAtTotals)) {
      return;
    }
    nextLookAtTotals = Instant.now().plus(BETWEEN_LOOKS_AT_TOTALS);
    History history = session.history(snapshot);
    Totals totals = Totals.of(history);
    spent =
        TotalsSummary.line(totals)
            .filter(_ -> !console.terminal().interactive())
            .map(line -> "; " + line)
            .orElse("");
    for (RunWarnings.Warning concern : RunWarnings.of(history, totals)) {
      if (warned.add(concern.kind())) {
        ProgressLine.printAbove(console, "warning: " + Words.printable(concern.message()));
      }
    }
  }

  @Override
  public void observed(RunSnapshot snapshot) throws RunnerException {
    warnEarly(snapshot);
    activity.set(RunSummary.line(snapshot) + spent);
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
