package dev.plumbline.reconcile;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a shard's folder says of its latest attempt.
 *
 * @param failures of the attempts that count, and in any case of the latest if it has failed
 * @param rejected the records that its winner leaves out
 * @param writtenRows of a shard that has failed: those that an attempt which fell short has written
 * @param unseenUntil when a job that is nowhere to be seen is given up
 */
public record ShardFacts(
    Stage stage,
    List<Failure> failures,
    @Nullable Progress progress,
    @Nullable Timestamp unseenUntil,
    long rejected,
    long writtenRows) {
  public static final ShardFacts UNTRIED = new ShardFacts(Stage.UNTRIED, List.of(), null, null);
  public static final ShardFacts UNSTARTED = new ShardFacts(Stage.OPEN, List.of(), null, null);
  public static final ShardFacts WON = new ShardFacts(Stage.WON, List.of(), null, null);

  public ShardFacts(
      Stage stage,
      List<Failure> failures,
      @Nullable Progress progress,
      @Nullable Timestamp unseenUntil) {
    this(stage, failures, progress, unseenUntil, 0, 0);
  }

  public static ShardFacts won(long rejected) {
    return rejected == 0 ? WON : new ShardFacts(Stage.WON, List.of(), null, null, rejected, 0);
  }

  /**
   * Those that are not lost. Without {@code resumes}, the rows of an attempt that was cut short
   * are.
   */
  long rows(boolean resumes) {
    boolean isKept = resumes || stage != Stage.FAILED;
    return Math.max(writtenRows, progress != null && isKept ? progress.rows() : 0);
  }

  /** By the attempt's verdict, and the shard's winner. */
  public enum Stage {
    UNTRIED,
    OPEN,
    FAILED,
    SUCCEEDED,
    WON
  }
}
