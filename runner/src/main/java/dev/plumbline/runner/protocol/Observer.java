package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.journal.ProcessId;
import dev.plumbline.reconcile.JournalSummary;
import dev.plumbline.reconcile.LoggedDecision;
import dev.plumbline.reconcile.Observation;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.ShardFacts;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.Job;
import dev.plumbline.state.SchedulerObservation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a run's journal, asks its scheduler, and reads its shards. It writes nothing. */
public final class Observer {
  /**
   * Slurm starts the tasks of an array in order, so only the first that were queued are looked at.
   */
  private static final int MOST_CLAIMS = 64;

  private final Run run;
  private final Actor actor;
  private final Journal journal;
  private final Map<Integer, ShardFacts> won = new HashMap<>();

  public Observer(Run run, Actor actor) {
    this.run = run;
    this.actor = actor;
    this.journal = new Journal(run.records());
  }

  Journal journal() {
    return journal;
  }

  /**
   * Reads the journal, then the queue, then the shards. In this order, the queue has had time to
   * show each job in the journal, and a job that has ended has had time to write its verdict.
   */
  public RunSnapshot look(Scheduler scheduler) throws RunnerException {
    while (true) {
      JournalSummary journalSummary = journalSummary();
      Scheduler.Queue queue = scheduler.queue();
      List<ShardFacts> facts = facts(journalSummary, queue.jobs());
      RunSnapshot snapshot = snapshot(journalSummary, facts, queue.jobs(), queue.queued(), true);
      Set<Long> unseen =
          snapshot.shardsThatAre(ShardState.UNSEEN).stream()
              .map(shard -> snapshot.job(shard).orElseThrow().arrayJobId())
              .collect(Collectors.toCollection(TreeSet::new));
      Optional<List<ObservedJob>> history =
          unseen.isEmpty() ? Optional.of(List.of()) : scheduler.history(unseen);
      // Read again if the journal has grown: the queue may show jobs of a decision that was not
      // read.
      if (journal.entry(journalSummary.journal().size() + 1).isEmpty()) {
        return unseen.isEmpty()
            ? snapshot
            : snapshot(
                journalSummary,
                facts,
                Stream.concat(history.stream().flatMap(List::stream), queue.jobs().stream())
                    .toList(),
                queue.queued(),
                history.isPresent());
      }
    }
  }

  /**
   * Reads only the records, for when the scheduler does not answer. Every open attempt is then
   * UNSEEN.
   */
  public RunSnapshot readRecords() throws RunnerException {
    JournalSummary journalSummary = journalSummary();
    return snapshot(journalSummary, facts(journalSummary, List.of()), List.of(), 0, true);
  }

  /**
   * Reads the records again, and combines them with the scheduler's earlier answer. The result is
   * good for showing progress, and never for a decision.
   */
  public RunSnapshot glance(RunSnapshot earlier) throws RunnerException {
    JournalSummary journalSummary = journalSummary();
    Set<Job> started =
        earlier.shardsThatAre(ShardState.QUEUED).stream()
            .limit(MOST_CLAIMS)
            .filter(shard ->
                run.store()
                    .exists(
                        RunFolder.of(ShardId.of(shard), earlier.journalSummary().ordinal(shard))
                            .resolve(Attempt.CLAIM)))
            .flatMap(shard -> earlier.job(shard).stream())
            .collect(Collectors.toSet());
    List<ObservedJob> jobs =
        earlier.seen().jobs().stream()
            .map(each ->
                started.contains(each.job())
                    ? new ObservedJob(
                        each.job(), each.name(), SchedulerObservation.State.RUNNING, null, "")
                    : each)
            .toList();
    return snapshot(
        journalSummary, facts(journalSummary, jobs), jobs, earlier.seen().queued(), true);
  }

  JournalSummary journalSummary() throws RunnerException {
    return new JournalSummary(run.plan().shards().size(), journal.read());
  }

  private List<ShardFacts> facts(JournalSummary journalSummary, List<ObservedJob> jobs)
      throws RunnerException {
    Set<Job> pending =
        jobs.stream()
            .filter(each -> each.state() == SchedulerObservation.State.PENDING)
            .map(ObservedJob::job)
            .collect(Collectors.toSet());
    ShardReader reader = new ShardReader(run, journalSummary);
    List<ShardFacts> facts = new ArrayList<>();
    for (int shard = 0; shard < run.plan().shards().size(); shard++) {
      // Most of a large run waits for its first attempt, and has nothing to read yet.
      boolean isUnstarted =
          journalSummary.ordinal(shard) == 1
              && !journalSummary.hasBeenCancelled()
              && pending.contains(
                  new Job.ArrayTask(
                      journalSummary.submission(shard).flatMap(LoggedDecision::job).orElseThrow(),
                      run.plan().arrayTaskOf(shard)));
      ShardFacts known = won.get(shard);
      facts.add(known != null ? known : isUnstarted ? ShardFacts.UNSTARTED : reader.read(shard));
      if (facts.getLast().stage() == ShardFacts.Stage.WON) {
        won.put(shard, facts.getLast());
      }
    }
    return facts;
  }

  private RunSnapshot snapshot(
      JournalSummary journalSummary,
      List<ShardFacts> facts,
      List<ObservedJob> jobs,
      long queued,
      boolean hasHistory) {
    Optional<ProcessId> author = journalSummary.unsettled().map(logged -> logged.entry().author());
    boolean isAbandoned =
        author
            .filter(who ->
                actor.isGone().test(who)
                    || (who.job() != null
                        && jobs.stream().noneMatch(job -> job.isLive() && job.id() == who.job())))
            .isPresent();
    return new RunSnapshot(
        run.plan(),
        run.names(),
        journalSummary,
        facts,
        new Observation(
            actor.now(),
            jobs,
            queued,
            hasHistory,
            author.equals(Optional.of(actor.self())),
            isAbandoned));
  }
}
