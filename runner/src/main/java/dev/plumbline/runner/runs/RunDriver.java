package dev.plumbline.runner.runs;

import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.runner.protocol.Reconciler;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.RunnerException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps reconciling a run for as long as a command waits for it. Ctrl-C ends each wait. */
public final class RunDriver {
  private static final Duration SUBMISSION_TIMEOUT = Duration.ofMinutes(15);
  private static final Duration NO_TIMEOUT = Duration.ofDays(10_000);

  private final RunSession session;
  private final Listener listener;
  private final Instant start = Instant.now();
  private Instant nextQuestion = start;
  private @Nullable RunSnapshot last;

  /** Receives updates about the run. */
  public interface Listener {
    void observed(RunSnapshot snapshot) throws RunnerException;

    /** A temporary error occurred, and the driver will try again. */
    void delayed(String reason);

    /** The scheduler has refused the watcher job, so nothing will retry or merge the run. */
    void unwatched(String reason);
  }

  public RunDriver(RunSession session, Listener listener) {
    this.session = session;
    this.listener = listener;
  }

  /** Waits until the run can finish without this process. Empty if that takes too long. */
  public Optional<RunSnapshot> submit() throws RunnerException {
    return handOver(SUBMISSION_TIMEOUT);
  }

  /**
   * Waits for the run to end. False after Ctrl-C, which leaves the run going if the scheduler has a
   * queue, and cancels it otherwise.
   */
  public boolean awaitEnd() throws RunnerException {
    boolean hasQueue = session.platform().hasQueue();
    boolean isOver = until(snapshot -> snapshot.state().isOver(), hasQueue, NO_TIMEOUT).isPresent();
    if (!isOver && !hasQueue) {
      session.cancel();
    }
    return isOver;
  }

  /**
   * When several runs are submitted, waits until the next may be submitted. Without a queue, two
   * runs at once would slow each other down. With a queue, the watchers of runs that have no job
   * yet could fill it.
   */
  public boolean awaitRoomForNext() throws RunnerException {
    if (!session.platform().hasQueue()) {
      return awaitEnd();
    }
    return until(
                snapshot -> snapshot.state().isOver() || !snapshot.liveTasks().isEmpty(),
                false,
                NO_TIMEOUT)
            .isPresent()
        && handOver(NO_TIMEOUT).isPresent();
  }

  public Duration pollInterval() {
    return Duration.ofMillis(
        session.platform().pollMillis(Duration.between(start, Instant.now()).toMillis()));
  }

  /**
   * The run's state now, without acting on it. Like every wait, it reads the records each time and
   * asks the scheduler only now and then.
   */
  public RunSnapshot follow() throws RunnerException {
    Optional<RunSnapshot> recent = glance().filter(snapshot -> !snapshot.state().isOver());
    return recent.isPresent() ? recent.get() : ask(session.reconciler()::look);
  }

  /** Whether the scheduler has failed to answer, and is not to be asked again yet. */
  public boolean isResting() {
    return last == null && Instant.now().isBefore(nextQuestion);
  }

  /** Empty if it is time to ask the scheduler again, or its last answer is missing. */
  private Optional<RunSnapshot> glance() throws RunnerException {
    if (last == null || !Instant.now().isBefore(nextQuestion)) {
      return Optional.empty();
    }
    last = session.reconciler().glance(last);
    return Optional.of(last);
  }

  private RunSnapshot ask(RunnerException.Work<RunSnapshot> question) throws RunnerException {
    last = null;
    try {
      last = question.run();
      return last;
    } finally {
      nextQuestion =
          Instant.now()
              .plusMillis(
                  session
                      .platform()
                      .queueMillis(Duration.between(start, Instant.now()).toMillis()));
    }
  }

  private Optional<RunSnapshot> handOver(Duration timeout) throws RunnerException {
    Optional<RunSnapshot> left = until(session.reconciler()::canLeave, true, timeout);
    if (left.filter(snapshot -> !snapshot.state().isOver()).isPresent()) {
      session
          .reconciler()
          .unwatched()
          .or(() ->
              left.flatMap(RunSnapshot::blockedWatcher)
                  .map(reason -> "Slurm will never start its watcher: " + reason))
          .ifPresent(listener::unwatched);
    }
    return left;
  }

  private Optional<RunSnapshot> until(
      Predicate<RunSnapshot> goal, boolean wantsWatcher, Duration timeout) throws RunnerException {
    Reconciler reconciler = session.reconciler();
    nextQuestion = start;
    try (Interrupt interrupt = new Interrupt()) {
      do {
        Optional<RunSnapshot> reached = step(reconciler, wantsWatcher).filter(goal);
        if (reached.isPresent()) {
          return reached;
        }
      } while (!interrupt.arrivesWithin(pollInterval())
          && Instant.now().isBefore(start.plus(timeout)));
      return Optional.empty();
    }
  }

  private Optional<RunSnapshot> step(Reconciler reconciler, boolean wantsWatcher)
      throws RunnerException {
    try {
      if (isResting()) {
        return Optional.empty();
      }
      Optional<RunSnapshot> recent = glance().filter(each -> !reconciler.isDue(each));
      if (recent.isPresent()) {
        listener.observed(recent.get());
        return Optional.empty();
      }
      RunSnapshot snapshot = ask(() -> reconciler.reconcile(wantsWatcher));
      listener.observed(snapshot);
      return Optional.of(snapshot);
    } catch (RunnerException exception) {
      if (!exception.isTemporary()) {
        throw exception;
      }
      listener.delayed(exception.reason());
      return Optional.empty();
    }
  }
}
