package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.Numbered;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.StageEntry;
import dev.plumbline.stages.StageProgress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Starts each stage when {@link StageProgress} says so. Any number may run at once, and each may be
 * killed at any point.
 */
public record StageReconciler(Records records, int count, Stages stages) {
  private static final Numbered ENTRY = new Numbered(RunFolder.JOURNAL + "/", 4);
  private static final int MOST_TRIES = 10;

  /** The runs of a workflow. */
  public interface Stages {
    /** Finds or creates the run of the stage after these, and submits nothing. */
    RunId begin(List<RunId> earlier) throws RunnerException;

    /** Lets a run go on that may have failed, and returns the run that makes its stage now. */
    RunId resume(RunId run) throws RunnerException;

    StageProgress.Latest look(RunId run) throws RunnerException;

    /** Its scheduler is a {@link StageScheduler}. */
    Watcher watcher(RunId run, @Nullable Long job) throws RunnerException;

    /** Cancels the workflow's watchers that have not started. {@code run} is any of its runs. */
    void dismissWatchers(RunId run) throws RunnerException;
  }

  public static List<StageEntry> journal(Records records) throws RunnerException {
    List<StageEntry> journal = new ArrayList<>();
    while (true) {
      Optional<StageEntry> next = records.value(StageEntry.FORMAT, file(journal.size() + 1));
      if (next.isEmpty()) {
        return journal;
      }
      journal.add(next.get());
    }
  }

  public StageProgress look() throws RunnerException {
    List<StageEntry> journal = journal(records);
    List<RunId> runs = StageProgress.runsIn(journal);
    return new StageProgress(count, journal, runs.isEmpty() ? null : stages.look(runs.getLast()));
  }

  /**
   * Starts stages until one has work to do or the workflow is over, and returns its state at that
   * point.
   */
  public StageProgress advance() throws RunnerException {
    while (true) {
      StageProgress now = look();
      if (now.next().isEmpty()) {
        if (now.state().isOver() && !now.runs().isEmpty()) {
          stages.dismissWatchers(now.runs().getLast());
        }
        return now;
      }
      // If another process has used the number, its decision stands.
      int number = now.journal().size() + 1;
      records.create(
          StageEntry.FORMAT,
          file(number),
          takeTry(number)
              ? start(now.next().getAsInt(), now.runs())
              : new StageEntry.Refuse(
                  MOST_TRIES
                      + " tries to plan it have stopped, as for lack of memory or time in the watcher's job; `plumb retry` plans it on the machine where you type that"));
    }
  }

  /** Appends a user's command to the journal. */
  public void order(StageEntry order) throws RunnerException {
    int number = journal(records).size() + 1;
    while (!records.create(StageEntry.FORMAT, file(number), order)) {
      number++;
    }
  }

  /**
   * One step of the workflow's watcher, which stands in for those of its runs. Returns whether it
   * may exit.
   */
  public boolean watch(@Nullable Long job) throws RunnerException {
    List<StageEntry> before = journal(records);
    return stages.watcher(StageProgress.runsIn(before).getLast(), job).step()
        && advance().journal().equals(before);
  }

  /** Else each watcher that is killed while it plans would be followed by another, for ever. */
  private boolean takeTry(int number) throws RunnerException {
    for (int each = 1; each <= MOST_TRIES; each++) {
      RelativePath mark = new RelativePath(ENTRY.of(number) + ".try-" + each);
      if (!records.store().exists(mark)) {
        return records.store().create(mark, new byte[0]);
      }
    }
    return false;
  }

  private StageEntry start(int stage, List<RunId> runs) throws RunnerException {
    try {
      return new StageEntry.Start(
          stage, stage < runs.size() ? stages.resume(runs.get(stage)) : stages.begin(runs));
    } catch (RunnerException exception) {
      if (exception.isTemporary()) {
        throw exception;
      }
      return new StageEntry.Refuse(exception.reason() + "; " + exception.toDiagnostic("").help());
    }
  }

  private static RelativePath file(int number) {
    return new RelativePath(ENTRY.of(number) + ".json");
  }
}
