package dev.plumbline.runner.session;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.launch.WorkerRequest;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.Situation;
import dev.plumbline.runner.files.Host;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.merge.Merger;
import dev.plumbline.runner.process.Processes;
import dev.plumbline.runner.run.Actor;
import dev.plumbline.runner.run.Observer;
import dev.plumbline.runner.run.Reconciler;
import dev.plumbline.runner.run.Run;
import dev.plumbline.runner.scheduler.LocalScheduler;
import dev.plumbline.runner.scheduler.Scheduler;
import dev.plumbline.runner.scheduler.SlurmScheduler;
import dev.plumbline.runner.slurm.Slurm;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.state.Decision;
import dev.plumbline.state.JournalEntry;
import dev.plumbline.state.Outcome;
import dev.plumbline.text.Words;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run, as this process looks after it. */
public final class Session {
  private final Host host;
  private final Run run;
  private final @Nullable Long job;
  private final Actor actor;
  private @Nullable Scheduler scheduler;
  private @Nullable Reconciler reconciler;

  /** {@code job} is the watcher's that this process is, if it is one. */
  public Session(Host host, Run run, @Nullable Long job) {
    Processes processes = new Processes(host);
    this.host = host;
    this.run = run;
    this.job = job;
    this.actor = new Actor(processes.self(job), InstantSource.system(), processes::isGone);
  }

  public Run run() {
    return run;
  }

  public @Nullable Long job() {
    return job;
  }

  public boolean isLocal() {
    return run.plan().selectedProfile().profile().scheduler().isLocal();
  }

  public Scheduler scheduler() throws Obstacle {
    if (scheduler == null) {
      scheduler =
          isLocal()
              ? new LocalScheduler(host, run.plan(), run.names(), run.records())
              : new SlurmScheduler(slurm(host, run.plan()), run.plan(), run.names());
    }
    return scheduler;
  }

  public Reconciler reconciler() throws Obstacle {
    if (reconciler == null) {
      reconciler = new Reconciler(run, scheduler(), merger()::merge, actor);
    }
    return reconciler;
  }

  /** At a person's wish, and at once. It needs no scheduler, since every shard has won. */
  public Situation merge() throws Obstacle {
    Situation before = lookAtRecords();
    if (!before.ledger().isMerged()) {
      merger().merge();
      Journal journal = new Journal(run.records());
      Timestamp now = new Timestamp(Instant.now());
      journal.conclude(
          journal.append(new JournalEntry(now, actor.self(), new Decision.Merge())),
          new Outcome(Outcome.Kind.DONE, now, null, null));
      return lookAtRecords();
    }
    merger().prove();
    if (!merger().isPublished()) {
      throw Obstacle.of(
              Code.MERGE_REFUSED,
              "the run was merged, and its dataset is no longer in `{}`",
              run.plan().destination().root())
          .help("put it back, or write the rows elsewhere with `--incomplete DEST`");
    }
    return before;
  }

  private Merger merger() {
    return new Merger(host, run);
  }

  public Situation lookAtRecords() throws Obstacle {
    return new Observer(run, actor).lookAtRecords();
  }

  /** Jobs take their secrets from whoever submits them. */
  public static void requireSecrets(Host host, ResolvedPlan plan) throws Obstacle {
    List<VariableName> unset =
        WorkerRequest.secrets(plan).stream()
            .filter(name -> host.setting(name.text()).isEmpty())
            .toList();
    if (!unset.isEmpty()) {
      throw Obstacle.of(
              Code.SECRET_UNSET,
              "the run needs {}, which is not set",
              Words.and(Words.quoted(unset)))
          .help("export it in this shell");
    }
  }

  static Slurm slurm(Host host, ResolvedPlan plan) throws Obstacle {
    return Slurm.find(host, plan.schedulerBinPath())
        .or(() -> Slurm.find(host, null))
        .orElseThrow(() ->
            Obstacle.of(Code.UNAVAILABLE, "Slurm is not on this machine")
                .help("use one of the cluster's login nodes"));
  }
}
