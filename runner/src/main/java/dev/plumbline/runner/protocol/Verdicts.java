package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Failure;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.Recorded;

/**
 * Ends attempts. The job and the reconcilers race to write an attempt's verdict, and the first one
 * written is final.
 */
public record Verdicts(Run run) {
  static final String FAILURE = "failure.json";

  void fail(Decision.AttemptRef attempt, Failure failure, Timestamp now) throws RunnerException {
    RelativePath folder = attempt.folder();
    AttemptManifest open =
        run.records().require(AttemptManifest.FORMAT, folder.resolve(RunFolder.ATTEMPT)).value();
    if (!run.store().exists(folder.resolve(RunFolder.VERDICT))) {
      Failure first = run.records().agree(Failure.FORMAT, folder.resolve(FAILURE), failure);
      writeVerdict(
          folder,
          run.records()
              .draft(
                  AttemptManifest.FORMAT,
                  folder.resolve(RunFolder.VERDICT),
                  open.failed(now, first.cause().ending())));
    }
  }

  /**
   * Writes a lost {@code winner.json} again. The file is derived from the verdict, so it has the
   * same bytes.
   */
  public void restoreWinner(ShardId shard) throws RunnerException {
    publish(RunnerException.valueOrThrow(run.winner(shard, null)));
  }

  /**
   * The only method that writes a {@code winner.json}. False if the attempt has been declared dead
   * meanwhile.
   */
  boolean publish(VerifiedWinner winner) throws RunnerException {
    return succeed(winner)
        && run.store()
            .create(RunFolder.of(winner.shardId()).resolve(RunFolder.WINNER), winner.bytes());
  }

  /** Ends the attempt as a success, and does not yet make it the winner. */
  boolean succeed(VerifiedWinner winner) throws RunnerException {
    return writeVerdict(
        RunFolder.of(winner.shardId(), winner.attempt().value().attemptOrdinal()),
        winner.attempt());
  }

  private boolean writeVerdict(RelativePath folder, Recorded<AttemptManifest> verdict)
      throws RunnerException {
    boolean isFirst =
        run.store().create(folder.resolve(RunFolder.VERDICT), verdict.source().bytes());
    if (isFirst) {
      run.store()
          .replace(
              folder.resolve(RunFolder.ATTEMPT),
              verdict.source().bytes()); // For tools that do not read verdicts.
    }
    return isFirst;
  }
}
