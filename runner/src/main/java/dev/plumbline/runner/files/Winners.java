package dev.plumbline.runner.files;

import dev.plumbline.contracts.RunFolder;
import dev.plumbline.joins.VerifiedWinner;
import java.io.IOException;
import java.nio.file.Path;

/** Publishes winners. The only way in is a {@link VerifiedWinner}, so no unchecked one gets out. */
public final class Winners {
  private Winners() {}

  /**
   * Makes the attempt's success its verdict, and then creates the shard's {@code winner.json}. At
   * most one writer can do each, so an attempt that has been declared dead cannot win.
   *
   * @return false if another verdict or winner is already there; publishing the same again succeeds
   */
  public static boolean publish(Path runFolder, VerifiedWinner winner) throws IOException {
    Path shard = runFolder.resolve(RunFolder.SHARDS, winner.shardId().text());
    Path attempt =
        shard.resolve(RunFolder.ATTEMPTS, winner.attempt().value().key().attemptId().text());
    return AtomicFile.createRecord(
            attempt.resolve(RunFolder.VERDICT), winner.attempt().source().bytes())
        && AtomicFile.createRecord(shard.resolve(RunFolder.WINNER), winner.bytes());
  }
}
