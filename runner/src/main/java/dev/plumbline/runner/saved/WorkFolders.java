package dev.plumbline.runner.saved;

import dev.plumbline.contracts.AttemptId;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.journal.Account;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.Reuse;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.WorkFolder;
import dev.plumbline.state.AttemptManifest;
import java.util.List;

/** The attempts of one shard, as they are on the disk. */
public record WorkFolders(Run run, PlannedShard shard) {
  /** Newest first. */
  public List<RelativePath> attempts() throws RunnerException {
    RelativePath parent = RunFolder.of(shard.shardId()).resolve(RunFolder.ATTEMPTS);
    return run.records().list(parent).reversed().stream()
        .filter(name -> AttemptId.ordinalOf(name).isPresent())
        .map(parent::resolve)
        .toList();
  }

  public boolean hasWon() {
    return run.store().exists(RunFolder.of(shard.shardId()).resolve(RunFolder.WINNER));
  }

  /** Whether it has won, or its latest attempt has succeeded and waits for the merge. */
  public boolean hasResult() throws RunnerException {
    if (hasWon() || !run.plan().hasTarget()) {
      return hasWon();
    }
    List<RelativePath> attempts = attempts();
    return !attempts.isEmpty()
        && run.records()
            .value(AttemptManifest.FORMAT, attempts.getFirst().resolve(RunFolder.VERDICT))
            .filter(verdict -> verdict.state() == AttemptManifest.State.SUCCEEDED)
            .isPresent();
  }

  public WorkFiles work(RelativePath attempt) {
    return new WorkFiles(WorkFolder.of(run.plan().folder(), attempt));
  }

  /**
   * The earliest builds of release 0.1.0 listed only the rows, and left all other files in the work
   * folder. They wrote no account.
   */
  public boolean listsNoAttachments(RelativePath attempt) {
    return !run.store().exists(attempt.resolve(Account.FILE));
  }

  /** What the run takes from an earlier run for this shard. */
  List<Reuse.Part> reused() {
    Reuse reuse = run.plan().reuse();
    return reuse == null ? List.of() : reuse.partsIn(shard.recordRange());
  }
}
