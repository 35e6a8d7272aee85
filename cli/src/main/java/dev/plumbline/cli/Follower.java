package dev.plumbline.cli;

import dev.plumbline.cli.render.RunSummary;
import dev.plumbline.cli.render.TotalsSummary;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.history.Concerns;
import dev.plumbline.history.History;
import dev.plumbline.history.Totals;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.Selection;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reconcile.Situation;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.process.Interrupt;
import dev.plumbline.runner.run.Reconciler;
import dev.plumbline.runner.run.Run;
import dev.plumbline.runner.session.RunLogs;
import dev.plumbline.runner.session.Session;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** Keeps a person company while a run goes on. */
final class Follower {
  private static final Duration SUBMISSION_PATIENCE = Duration.ofMinutes(15);
  private static final Duration BETWEEN_LOOKS_AT_TOTALS = Duration.ofSeconds(3);
  private static final Duration FOR_EVER = Duration.ofDays(10_000);

  private final Console console;
  private final Session session;
  private final String handle;
  private final Instant start = Instant.now();
  private final Set<String> warned = new HashSet<>();
  private Instant nextLookAtTotals = start.plus(BETWEEN_LOOKS_AT_TOTALS);
  private String spent = "";
  private String speaker = "plumb: ";
  private final AtomicReference<String> activity = new AtomicReference<>("submitting");

  /** {@code isFoundById} if later commands look in the run's workspace by themselves. */
  Follower(Console console, Run run, boolean isFoundById) {
    Path folder = Path.of(run.plan().folder().root().text());
    Path here = console.host().workingDirectory();
    boolean isBuiltIn = run.plan().selectedProfile().selection().equals(Selection.INJECTED);
    this.console = console;
    this.session = new Session(console.host(), run, null);
    this.handle =
        isFoundById && (!isBuiltIn || folder.startsWith(here.resolve(".plumb")))
            ? run.plan().runId().text()
            : Shell.word(
                folder.startsWith(here) && !folder.equals(here) ? here.relativize(folder) : folder);
  }

  /** For one run of several, whose progress would else look like the last one's. */
  void introduce(String name) {
    speaker = "plumb: " + name + ": ";
  }

  Session session() {
    return session;
  }

  String handle() {
    return handle;
  }

  /** Returns once the run can be left alone. */
  Exit launch() throws Obstacle {
    Situation situation =
        until(session.reconciler()::canLeave, true, SUBMISSION_PATIENCE).orElse(null);
    if (situation == null) {
      throw Obstacle.of(
              Code.UNAVAILABLE,
              "the run is not yet safely in the queue: {}",
              String.valueOf(activity.get()))
          .help("nothing is lost; go on with `plumb retry {}`", handle);
    }
    warnIfUnwatched(situation);
    return show(situation);
  }

  private void warnIfUnwatched(Situation situation) throws Obstacle {
    Optional<String> reason = session.reconciler().unwatched();
    if (reason.isPresent() && !situation.state().isOver()) {
      console.hold(
          List.of(
              Diagnostic.about(
                  "",
                  Code.RUN_UNWATCHED,
                  Words.fill("nothing will retry or merge this run by itself. {}", reason.get()),
                  Words.fill(
                      "keep `plumb retry --wait {}` running, or give the profile an `image_build` that Slurm takes",
                      handle))));
    }
  }

  /** Returns when the run is over. */
  Exit accompany() throws Obstacle {
    if (awaitEnd()) {
      Situation end = session.lookAtRecords();
      Exit exit = show(end);
      // A script that goes on after this command relies on a dataset, whoever has cancelled the
      // run.
      return end.state() == RunState.SUCCEEDED ? exit : Exit.REFUSED;
    }
    Situation situation = session.lookAtRecords();
    if (session.isLocal()) {
      print(situation, true);
    } else {
      console.print(RunSummary.left(situation, handle, console.json()));
    }
    return Exit.REFUSED;
  }

  /** False after Ctrl-C, which stops a local run and leaves one in a queue going. */
  boolean awaitEnd() throws Obstacle {
    boolean isOver =
        until(situation -> situation.state().isOver(), !session.isLocal(), FOR_EVER).isPresent();
    if (!isOver && session.isLocal()) {
      session.cancel();
    }
    return isOver;
  }

  /** For one run of many. The watchers of runs that had no job yet could fill the queue. */
  boolean awaitPlaceInQueue() throws Obstacle {
    if (until(
            situation -> situation.state().isOver() || !situation.liveTasks().isEmpty(),
            false,
            FOR_EVER)
        .isEmpty()) {
      return false;
    }
    Optional<Situation> left = until(session.reconciler()::canLeave, true, FOR_EVER);
    if (left.isPresent()) {
      warnIfUnwatched(left.get());
    }
    return left.isPresent();
  }

  Exit cancel() throws Obstacle {
    return show(session.cancel());
  }

  /** A scheduler that does not answer leaves what the records say. */
  Exit status() throws Obstacle {
    Situation recorded = session.lookAtRecords();
    try {
      return show(recorded.state() == RunState.SUCCEEDED ? recorded : session.reconciler().look());
    } catch (Obstacle obstacle) {
      if (!obstacle.mayPass()) {
        throw obstacle;
      }
      console.hold(List.of(obstacle.about("")));
      print(recorded, false);
      return Exit.UNAVAILABLE;
    }
  }

  /** Shows the status again and again, and changes nothing. */
  Exit watch() throws Obstacle {
    try (Interrupt interrupt = new Interrupt()) {
      while (true) {
        if (console.terminal().interactive() && !console.json()) {
          console.write("\033[H\033[2J");
        }
        Exit exit = status();
        if (session.lookAtRecords().state().isOver()
            || interrupt.comesWithin(pause().plusSeconds(2))) {
          return exit;
        }
      }
    }
  }

  Exit show(Situation situation) throws Obstacle {
    print(situation, true);
    return situation.state() == RunState.FAILED ? Exit.REFUSED : Exit.HOLDS;
  }

  private void print(Situation situation, boolean isSeen) throws Obstacle {
    boolean hasLostItsDataset = session.hasLostItsDataset(situation);
    if (hasLostItsDataset) {
      console.hold(
          List.of(
              Diagnostic.about(
                  "",
                  Code.DATASET_MISSING,
                  Words.fill(
                      "the run was merged, but its dataset in `{}` is missing or incomplete",
                      situation.plan().destination().root()),
                  Words.fill("`plumb merge {}` makes it again from the shards", handle))));
    }
    RunSummary summary =
        new RunSummary(
            situation,
            session.history(situation),
            handle,
            isSeen,
            hasLostItsDataset,
            new RunLogs(session.run(), situation)::lastLines);
    console.print(summary::text, summary::json);
  }

  /**
   * Says each kind of warning once, as soon as there is reason to, so that a bad run can be
   * stopped.
   */
  private void warnEarly(Situation situation) throws Obstacle {
    if (console.json()
        || situation.state() != RunState.RUNNING
        || Instant.now().isBefore(nextLookAtTotals)) {
      return;
    }
    nextLookAtTotals = Instant.now().plus(BETWEEN_LOOKS_AT_TOTALS);
    History history = session.history(situation);
    Totals totals = Totals.of(history);
    spent =
        TotalsSummary.line(totals)
            .filter(_ -> !console.terminal().interactive())
            .map(line -> "; " + line)
            .orElse("");
    for (Concerns.Concern concern : Concerns.of(history, totals)) {
      if (warned.add(concern.kind())) {
        Ticker.interject(console, "warning: " + Words.printable(concern.message()));
      }
    }
  }

  /** Empty if a signal comes or patience runs out. A fault that may pass is waited out. */
  private Optional<Situation> until(
      Predicate<Situation> goal, boolean wantsWatcher, Duration patience) throws Obstacle {
    Reconciler reconciler = session.reconciler();
    try (Interrupt interrupt = new Interrupt()) {
      return Obstacle.unless(
          Ticker.showing(
              console,
              () -> speaker + activity.get(),
              () ->
                  Obstacle.result(
                      "",
                      () -> {
                        do {
                          Optional<Situation> reached = step(reconciler, wantsWatcher).filter(goal);
                          if (reached.isPresent()) {
                            return reached;
                          }
                        } while (!interrupt.comesWithin(pause())
                            && Instant.now().isBefore(start.plus(patience)));
                        return Optional.<Situation>empty();
                      })));
    }
  }

  private Optional<Situation> step(Reconciler reconciler, boolean wantsWatcher) throws Obstacle {
    try {
      Situation situation = reconciler.reconcile(wantsWatcher);
      warnEarly(situation);
      activity.set(RunSummary.line(situation) + spent);
      return Optional.of(situation);
    } catch (Obstacle obstacle) {
      if (!obstacle.mayPass()) {
        throw obstacle;
      }
      activity.set("waiting, since " + obstacle.reason());
      return Optional.empty();
    }
  }

  /** The longer a run takes, the less often its controller is asked. */
  private Duration pause() {
    long waited = Duration.between(start, Instant.now()).toMillis();
    return Duration.ofMillis(
        session.isLocal()
            ? Math.clamp(waited / 100, 100, 1000)
            : Math.clamp(waited / 30, 1000, 30_000));
  }
}
