package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.journal.Outcome;
import dev.plumbline.reconcile.Action;
import dev.plumbline.reconcile.JournalSummary;
import dev.plumbline.reconcile.LoggedDecision;
import dev.plumbline.reconcile.Reconcile;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Carries out what {@link Reconcile} decides. Any number may run at once, and each may be killed at
 * any point.
 */
public final class Reconciler {
  private final Run run;
  private final Scheduler scheduler;
  private final Merging merging;
  private final Actor actor;
  private final Observer observer;
  private final Journal journal;
  private @Nullable String unwatched;

  /** Makes the merged dataset, unless it is there already or the shards have too few rows. */
  @FunctionalInterface
  public interface Merging {
    Completion.Ending merge(JournalSummary journal) throws RunnerException;
  }

  public Reconciler(Run run, Scheduler scheduler, Merging merging, Actor actor) {
    this.run = run;
    this.scheduler = scheduler;
    this.merging = merging;
    this.actor = actor;
    this.observer = new Observer(run, actor);
    this.journal = observer.journal();
  }

  public RunSnapshot look() throws RunnerException {
    return observer.look(scheduler);
  }

  /** See {@link Observer#glance}. */
  public RunSnapshot glance(RunSnapshot earlier) throws RunnerException {
    return observer.glance(earlier);
  }

  /** Whether the run has ended, or has no job left and something to do. */
  public boolean isDue(RunSnapshot snapshot) {
    return snapshot.state().isOver()
        || (snapshot.shardStates().stream().noneMatch(ShardState::isUnderway)
            && !Reconcile.next(snapshot, scheduler.capacity(), false).stream()
                .allMatch(Action.CancelJobs.class::isInstance));
  }

  /** Acts until the run is over or has to wait, and returns its state at that point. */
  public RunSnapshot reconcile(boolean wantsWatcher) throws RunnerException {
    boolean hasAskedForWatcher = false;
    while (true) {
      RunSnapshot snapshot = look();
      List<Action> actions =
          Reconcile.next(snapshot, scheduler.capacity(), wantsWatcher && !hasAskedForWatcher);
      for (Action action : actions) {
        perform(action, snapshot);
      }
      // Cancelled jobs take a while to end, and cancelling does not affect the next decision.
      if (actions.stream().allMatch(Action.CancelJobs.class::isInstance)) {
        return snapshot;
      }
      hasAskedForWatcher |= actions.stream().anyMatch(Action.Watch.class::isInstance);
    }
  }

  /** Whether everything possible has been done to let the run finish without this process. */
  public boolean canLeave(RunSnapshot snapshot) {
    boolean isSettled = snapshot.journalSummary().unsettled().isEmpty();
    return snapshot.state().isOver()
        || (isSettled
            && (snapshot.isWatched(scheduler.capacity())
                || (unwatched != null && !snapshot.liveTasks().isEmpty())));
  }

  /** Why the scheduler refused the most recent request for a watcher. */
  public Optional<String> unwatched() {
    return Optional.ofNullable(unwatched);
  }

  /**
   * Appends a user's command to the journal. It takes effect even if another decision is in
   * progress.
   */
  public void order(Decision order) throws RunnerException {
    journal.append(entry(order, List.of()));
  }

  private void perform(Action action, RunSnapshot snapshot) throws RunnerException {
    switch (action) {
      case Action.Decide(int number, Decision decision) ->
          decide(
              number,
              entry(decision, snapshot.journalSummary().journal()),
              snapshot.journalSummary());
      case Action.Adopt(LoggedDecision submission, long job) ->
          new SubmissionRecorder(run, journal, scheduler)
              .adopt(submission.number(), submission.entry(), done(job));
      case Action.Abandon(LoggedDecision logged) ->
          journal.conclude(
              logged.number(), new Outcome(Outcome.Kind.ABANDONED, actor.now(), null, null));
      case Action.AwaitAccounting(Decision.AttemptRef attempt, SchedulerObservation seen) ->
          run.records()
              .create(
                  SchedulerObservation.FORMAT,
                  attempt.folder().resolve(RunFolder.OBSERVATION),
                  seen);
      case Action.Fail(Decision.AttemptRef attempt, Failure failure) ->
          new Verdicts(run).fail(attempt, failure, actor.now());
      case Action.Publish(Decision.AttemptRef attempt) ->
          publish(attempt, snapshot.journalSummary());
      case Action.CancelJobs(List<Job> jobs) -> scheduler.cancel(jobs);
      case Action.Watch(List<Long> after) ->
          unwatched =
              scheduler.watch(after) instanceof Scheduler.Refused refused ? refused.reason() : null;
    }
  }

  private void decide(int number, JournalEntry entry, JournalSummary before)
      throws RunnerException {
    if (!journal.append(number, entry)) {
      return;
    }
    if (entry.decision() instanceof Decision.Submit array) {
      switch (scheduler.submitHeld(number, array)) {
        case Scheduler.Accepted(long job) ->
            new SubmissionRecorder(run, journal, scheduler).adopt(number, entry, done(job));
        case Scheduler.Refused refused ->
            journal.conclude(number, failed(refused.reason(), refused.isTemporary()));
        case Scheduler.Unanswered _ -> {} // If the job exists, it is found later by its name.
      }
    } else {
      journal.conclude(number, merge(before));
    }
  }

  private Outcome merge(JournalSummary before) {
    try {
      return merging.merge(before).at(actor.now());
    } catch (RunnerException exception) {
      return failed("the merge failed: " + exception.reason(), exception.isTemporary());
    }
  }

  private void publish(Decision.AttemptRef attempt, JournalSummary journalSummary)
      throws RunnerException {
    Result<VerifiedWinner> proof = run.winner(ShardId.of(attempt.shard()), null);
    if (proof.value().isPresent()) {
      new Verdicts(run).publish(proof.orElseThrow());
    } else {
      Diagnostic damage = proof.diagnostics().getFirst();
      run.records()
          .create(
              Failure.FORMAT,
              new ShardReader(run, journalSummary).damage(attempt.folder()),
              Failure.of(
                  Failure.Cause.DAMAGED, damage.location().file() + ": " + damage.message()));
    }
  }

  /** Hosts' clocks differ, and a retry must not look older than the attempt that it follows. */
  private JournalEntry entry(Decision decision, List<LoggedDecision> earlier) {
    Timestamp latest =
        earlier.stream()
            .map(logged -> logged.entry().createdAt())
            .reduce(run.manifest().createdAt(), Timestamp::notBefore);
    return new JournalEntry(actor.now().notBefore(latest), actor.self(), decision);
  }

  private Outcome done(long job) {
    return new Outcome(Outcome.Kind.DONE, actor.now(), job, null);
  }

  private Outcome failed(String reason, boolean isTemporary) {
    return new Outcome(
        isTemporary ? Outcome.Kind.ABANDONED : Outcome.Kind.REFUSED, actor.now(), null, reason);
  }
}
