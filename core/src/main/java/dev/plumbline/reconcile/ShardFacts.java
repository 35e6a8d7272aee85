package dev.plumbline.reconcile;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a shard's folder records about the shard's latest attempt.
 *
 * @param failures the failures of the attempts that count toward the attempt limit. Always includes
 *     the latest attempt if it has failed
 * @param rejected the number of records that the shard's winner leaves out
 * @param writtenRows for a failed shard, the number of rows that an incomplete attempt has written
 * @param unseenUntil when to stop waiting for a job that the scheduler does not show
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

  /** {@code progress} is needed only for what {@code keep} has filtered. */
  public static ShardFacts won(long rejected, @Nullable Progress progress) {
    return rejected == 0 && progress == null
        ? WON
        : new ShardFacts(Stage.WON, List.of(), progress, null, rejected, 0);
  }

  /**
   * The number of rows that are not lost. Without {@code resumes}, the rows of an interrupted
   * attempt are lost.
   */
  public long rows(boolean resumes) {
    boolean isKept = resumes || stage != Stage.FAILED;
    return Math.max(writtenRows, progress != null && isKept ? progress.rows() : 0);
  }

  /** Determined by the attempt's verdict and the shard's winner. */
  public enum Stage {
    UNTRIED,
    OPEN,
    FAILED,
    SUCCEEDED,
    WON
  }
}
