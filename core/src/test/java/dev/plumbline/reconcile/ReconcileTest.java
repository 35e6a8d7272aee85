package dev.plumbline.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.journal.Outcome;
import dev.plumbline.journal.ProcessId;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import dev.plumbline.testing.Scenario;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** One decision at a time. The simulation plays whole runs. */
class ReconcileTest {
  private static final ResolvedPlan PLAN =
      Scenario.EVERYTHING
          .run("/array_tasks", "{count: 4}")
          .run("/retry", "{max_attempts: 2}")
          .run("/invocation/resume", "if_possible")
          .plan();
  private static final JobNames NAMES = new JobNames("job-");
  private static final Timestamp START = new Timestamp(Instant.ofEpochSecond(1_800_000_000));
  private static final Capacity ROOMY = new Capacity(1000, 1000, true);
  private static final Decision.AttemptRef FIRST = new Decision.AttemptRef(0, 1);
  private static final Job TASK = new Job.ArrayTask(71, 0);

  private final List<LoggedDecision> journal = new ArrayList<>();
  private final List<ObservedJob> jobs = new ArrayList<>();
  private ShardFacts first = ShardFacts.UNSTARTED;
  private ShardFacts others = ShardFacts.WON;
  private boolean hasHistory = true;

  @Test
  void jobThatIsNowhereIsUnknownForAMinuteAndThenLost() {
    submitted(1);

    assertThat(next(0)).singleElement().isInstanceOf(Action.AwaitAccounting.class);
    first = new ShardFacts(ShardFacts.Stage.OPEN, List.of(), null, START.plusSeconds(60));
    assertThat(next(60)).isEmpty();
    assertThat(cause(next(61))).isEqualTo(Failure.Cause.LOST);
  }

  @Test
  void withoutAccountingTheQueueSuffices() {
    submitted(1);
    hasHistory = false;

    assertThat(cause(next(0))).isEqualTo(Failure.Cause.LOST);
  }

  @Test
  void olderJobOfTheSameIdIsIgnoredAndTheLatestRowCounts() {
    submitted(1);
    jobs.add(new ObservedJob(TASK, "another", SchedulerObservation.State.FAILED, null, ""));
    assertThat(snapshot(0).shardStates().getFirst()).isEqualTo(ShardState.UNSEEN);

    jobs.add(new ObservedJob(TASK, "job-1", SchedulerObservation.State.PREEMPTED, null, ""));
    assertThat(cause(next(0))).isEqualTo(Failure.Cause.PREEMPTED);
    jobs.add(new ObservedJob(TASK, "job-1", SchedulerObservation.State.COMPLETED, null, ""));
    assertThat(cause(next(0))).isEqualTo(Failure.Cause.KILLED);
  }

  @Test
  void unansweredSubmissionIsFoundByNameOrGivenUpAtItsDeadline() {
    LoggedDecision intent =
        new LoggedDecision(
            1, entry(new Decision.Submit(List.of(FIRST), null, List.of(), List.of())), null, false);
    journal.add(intent);
    first = ShardFacts.UNTRIED;

    assertThat(next(120)).isEmpty();
    assertThat(next(121)).containsExactly(new Action.Abandon(intent));
    jobs.add(new ObservedJob(TASK, "job-1", SchedulerObservation.State.PENDING, null, ""));
    assertThat(next(0)).containsExactly(new Action.Adopt(intent, 71));
  }

  @Test
  void successWithoutItsWinnerIsNoSuccessYet() {
    submitted(1);
    first = new ShardFacts(ShardFacts.Stage.SUCCEEDED, List.of(), null, null);

    assertThat(snapshot(0).state()).isEqualTo(RunState.RUNNING);
    assertThat(next(0)).containsExactly(new Action.Publish(FIRST));
  }

  @Test
  void shardThatHasUsedItsBudgetFailsTheRunAndItsWatcherIsCancelled() {
    failed(Failure.of(Failure.Cause.KILLED, ""), Failure.of(Failure.Cause.TIME_LIMIT, "too slow"));
    jobs.add(
        new ObservedJob(
            new Job.Single(9), NAMES.watcher(), SchedulerObservation.State.PENDING, null, ""));

    assertThat(next(0)).containsExactly(new Action.CancelJobs(List.of(new Job.Single(9))));
    assertThat(Status.of(snapshot(0)).troubles())
        .singleElement()
        .extracting(each -> each.failure().message(), Status.Trouble::shards)
        .containsExactly("too slow", List.of(0));

    journal.add(new LoggedDecision(3, entry(new Decision.Continue(List.of(0))), null, false));
    assertThat(wave(next(0)).attempts()).containsExactly(new Decision.AttemptRef(0, 3));
  }

  @Test
  void progressIsFreeAndANodeThatKeepsFailingIsAvoided() {
    Failure progressed = Failure.of(Failure.Cause.TIME_LIMIT, "").on("n1", true);
    failed(progressed, progressed, Failure.of(Failure.Cause.NODE_FAILURE, "").on("n2", false));
    assertThat(wave(next(0)).avoid()).isEmpty();

    others =
        new ShardFacts(
            ShardFacts.Stage.FAILED,
            List.of(Failure.of(Failure.Cause.SERVER_DIED, "").on("n2", false)),
            null,
            null);
    assertThat(wave(next(0)).avoid()).containsExactly("n2");
  }

  @Test
  void firstShardsThatFailAlikeForetellTheRest() {
    Failure start = Failure.of(Failure.Cause.SERVER_START, "no such flag");

    assertThat(RetryPolicy.expectedFailure(List.of(start, start)).map(Failure::cause))
        .contains(Failure.Cause.SKIPPED);
    assertThat(RetryPolicy.expectedFailure(List.of(start))).isEmpty();
    assertThat(
            RetryPolicy.expectedFailure(List.of(start, Failure.of(Failure.Cause.PIN_CHANGED, ""))))
        .isEmpty();
  }

  @Test
  void waveKeepsWithinOneArrayAndTheSubmitLimit() {
    first = others = ShardFacts.UNTRIED;

    assertThat(wave(Reconcile.next(snapshot(0), new Capacity(3, 1000, true), false)).attempts())
        .hasSize(3);
    assertThat(wave(Reconcile.next(snapshot(0), new Capacity(1000, 2, true), false)).attempts())
        .hasSize(2);
  }

  @Test
  void serverThatCannotStartIsTriedElsewhereOnlyIfAnotherShardHasWon() {
    failed(Failure.of(Failure.Cause.SERVER_START, "").on("n1", false));
    assertThat(wave(next(0)).attempts()).containsExactly(new Decision.AttemptRef(0, 2));
    others = ShardFacts.UNTRIED;
    assertThat(snapshot(0).shardStates().getFirst()).isEqualTo(ShardState.FAILED);
  }

  @Test
  void watcherThatIsHeldIsCancelledAndNotItsReplacement() {
    submitted(1);
    jobs.add(new ObservedJob(TASK, "job-1", SchedulerObservation.State.RUNNING, null, ""));
    jobs.add(
        new ObservedJob(
            new Job.Single(8), NAMES.watcher(), SchedulerObservation.State.REQUEUED, null, ""));
    jobs.add(
        new ObservedJob(
            new Job.Single(9), NAMES.watcher(), SchedulerObservation.State.PENDING, null, ""));
    assertThat(next(0)).containsExactly(new Action.CancelJobs(List.of(new Job.Single(8))));
  }

  @Test
  void eachRefusalForAFullQueueHalvesTheWaveAndDoublesThePause() {
    first = others = ShardFacts.UNTRIED;
    Outcome full = new Outcome(Outcome.Kind.ABANDONED, START, null, "QOSGrpSubmitJobsLimit");
    Decision all = wave(next(0));
    journal.add(new LoggedDecision(1, entry(all), full, false));
    assertThat(next(19)).isEmpty();
    assertThat(wave(next(20)).attempts()).hasSize(2);
    journal.add(new LoggedDecision(2, entry(all), full, false));
    assertThat(next(39)).isEmpty();
    assertThat(wave(next(40)).attempts()).hasSize(1);
  }

  private void failed(Failure... failures) {
    IntStream.rangeClosed(1, failures.length).forEach(this::submitted);
    first = new ShardFacts(ShardFacts.Stage.FAILED, List.of(failures), null, null);
  }

  private void submitted(int ordinal) {
    Decision array =
        new Decision.Submit(
            List.of(new Decision.AttemptRef(0, ordinal)), null, List.of(), List.of());
    journal.add(
        new LoggedDecision(
            ordinal,
            entry(array),
            new Outcome(Outcome.Kind.DONE, START, 70L + ordinal, null),
            true));
  }

  private static JournalEntry entry(Decision decision) {
    return new JournalEntry(START, new ProcessId("login", 1, 1, null), decision);
  }

  private RunSnapshot snapshot(int seconds) {
    return new RunSnapshot(
        PLAN,
        NAMES,
        new JournalSummary(4, journal),
        List.of(first, others, others, others),
        new Observation(START.plusSeconds(seconds), jobs, 0, hasHistory, true, false));
  }

  private List<Action> next(int seconds) {
    return Reconcile.next(snapshot(seconds), ROOMY, false);
  }

  private static Failure.Cause cause(List<Action> actions) {
    return ((Action.Fail) actions.getFirst()).failure().cause();
  }

  private static Decision.Submit wave(List<Action> actions) {
    return (Decision.Submit) ((Action.Decide) actions.getLast()).decision();
  }
}
