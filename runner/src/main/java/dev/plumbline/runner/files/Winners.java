package dev.plumbline.runner.files;

import dev.plumbline.joins.VerifiedWinner;
import java.io.IOException;
import java.nio.file.Path;

/** Publishes winners. The only way in is a {@link VerifiedWinner}, so no unchecked one gets out. */
public final class Winners {
  private Winners() {}

  /**
   * Creates the shard's {@code winner.json}, which at most one writer can do.
   *
   * @return false if another winner is already there; publishing the same one again succeeds
   */
  public static boolean publish(VerifiedWinner winner) throws IOException {
    return AtomicFile.createRecord(Path.of(winner.reference().path().text()), winner.bytes());
  }
}
