package dev.plumbline.runner.run;

import dev.plumbline.journal.Author;
import dev.plumbline.reconcile.Ledger;
import dev.plumbline.reconcile.Logged;
import dev.plumbline.reconcile.Observation;
import dev.plumbline.reconcile.ShardFacts;
import dev.plumbline.reconcile.Sighting;
import dev.plumbline.reconcile.Situation;
import dev.plumbline.reconcile.Standing;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.store.Journal;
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
   * In this order, the queue has had time to show each job of the journal, and an ended job to
   * write its verdict.
   */
  public Situation look(Scheduler scheduler) throws Obstacle {
    while (true) {
      Ledger ledger = ledger();
      Scheduler.Queue queue = scheduler.queue();
      List<ShardFacts> facts = facts(ledger, queue.jobs());
      Situation situation = situation(ledger, facts, queue.jobs(), queue.queued(), true);
      Set<Long> unseen =
          situation.shardsThatAre(Standing.UNSEEN).stream()
              .map(shard -> situation.job(shard).orElseThrow().arrayJobId())
              .collect(Collectors.toCollection(TreeSet::new));
      Optional<List<Sighting>> history =
          unseen.isEmpty() ? Optional.of(List.of()) : scheduler.history(unseen);
      // The queue may show the jobs of a decision that was not there yet.
      if (journal.entry(ledger.journal().size() + 1).isEmpty()) {
        return unseen.isEmpty()
            ? situation
            : situation(
                ledger,
                facts,
                Stream.concat(history.stream().flatMap(List::stream), queue.jobs().stream())
                    .toList(),
                queue.queued(),
                history.isPresent());
      }
    }
  }

  /** For when the scheduler does not answer: every open attempt is then unseen. */
  public Situation lookAtRecords() throws Obstacle {
    Ledger ledger = ledger();
    return situation(ledger, facts(ledger, List.of()), List.of(), 0, true);
  }

  Ledger ledger() throws Obstacle {
    return new Ledger(run.plan().shards().size(), journal.read());
  }

  private List<ShardFacts> facts(Ledger ledger, List<Sighting> jobs) throws Obstacle {
    Set<Job> pending =
        jobs.stream()
            .filter(each -> each.state() == SchedulerObservation.State.PENDING)
            .map(Sighting::job)
            .collect(Collectors.toSet());
    ShardReader reader = new ShardReader(run, ledger);
    List<ShardFacts> facts = new ArrayList<>();
    for (int shard = 0; shard < run.plan().shards().size(); shard++) {
      // Most of a large run waits for its first attempt, and has nothing to read yet.
      boolean isUnstarted =
          ledger.ordinal(shard) == 1
              && !ledger.hasBeenCancelled()
              && pending.contains(
                  new Job.ArrayTask(
                      ledger.submission(shard).flatMap(Logged::job).orElseThrow(),
                      run.plan().arrayTaskOf(shard)));
      ShardFacts known = won.get(shard);
      facts.add(known != null ? known : isUnstarted ? ShardFacts.UNSTARTED : reader.read(shard));
      if (facts.getLast().stage() == ShardFacts.Stage.WON) {
        won.put(shard, facts.getLast());
      }
    }
    return facts;
  }

  private Situation situation(
      Ledger ledger, List<ShardFacts> facts, List<Sighting> jobs, long queued, boolean hasHistory) {
    Optional<Author> author = ledger.unsettled().map(logged -> logged.entry().author());
    boolean isOrphaned =
        author
            .filter(who ->
                actor.isGone().test(who)
                    || (who.job() != null
                        && jobs.stream().noneMatch(job -> job.isLive() && job.id() == who.job())))
            .isPresent();
    return new Situation(
        run.plan(),
        run.names(),
        ledger,
        facts,
        new Observation(
            actor.now(),
            jobs,
            queued,
            hasHistory,
            author.equals(Optional.of(actor.self())),
            isOrphaned));
  }
}
