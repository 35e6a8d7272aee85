package dev.plumbline.history;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import dev.plumbline.state.AttemptManifest;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * The timeline and results of one attempt.
 *
 * @param started null while the attempt's job is waiting
 * @param ended the time of the verdict, or of the last recorded activity if there is no verdict
 * @param account null before the attempt starts, and in runs made by DDS or by Plumbline 0.1.0
 * @param rejected the number of records that the attempt's result leaves out, if the attempt has
 *     succeeded
 */
public record AttemptHistory(
    int shard,
    long ordinal,
    AttemptManifest.State state,
    Timestamp submitted,
    @Nullable Timestamp started,
    Timestamp ended,
    @Nullable Progress progress,
    @Nullable Failure failure,
    @Nullable Account account,
    long rejected) {
  public boolean hasFailed() {
    return state == AttemptManifest.State.FAILED;
  }

  /** How long the attempt occupied its nodes. */
  public double seconds() {
    return started == null ? 0 : Math.max(0, ended.secondsSince(started));
  }

  /** From its job's start until the servers and the worker were ready. */
  public double startUpSeconds() {
    return started == null || progress == null
        ? seconds()
        : Math.max(0, progress.startedAt().secondsSince(started));
  }

  public double rowsPerSecond() {
    return progress == null ? 0 : progress.rowsPerSecond();
  }

  /** The rate of tokens that the models generated. Empty if the servers do not count tokens. */
  public OptionalDouble tokensPerSecond() {
    return progress == null || progress.tokens() == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(progress.tokens() / progress.seconds());
  }
}
