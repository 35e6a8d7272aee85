package dev.plumbline.history;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import dev.plumbline.state.AttemptManifest;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * One attempt in time.
 *
 * @param started null while its job waits
 * @param ended the time of its verdict, or else of its last sign of life
 * @param account null before it starts, and in the runs of DDS and of Plumbline 0.1.0
 * @param rejected the records that its result leaves out, if it has succeeded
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

  /** For which it held its nodes. */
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

  /** Those that the models wrote. Empty if the servers do not count them. */
  public OptionalDouble tokensPerSecond() {
    return progress == null || progress.tokens() == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(progress.tokens() / progress.seconds());
  }
}
