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
 * @param unseenUntil when a job that is nowhere to be seen is given up
 */
public record ShardFacts(
    Stage stage,
    List<Failure> failures,
    @Nullable Progress progress,
    @Nullable Timestamp unseenUntil) {
  public static final ShardFacts UNTRIED = new ShardFacts(Stage.UNTRIED, List.of(), null, null);
  public static final ShardFacts UNSTARTED = new ShardFacts(Stage.OPEN, List.of(), null, null);
  public static final ShardFacts WON = new ShardFacts(Stage.WON, List.of(), null, null);

  /** An attempt that only fell short has written the rows that it has. */
  boolean hasLostItsRows() {
    return stage == Stage.FAILED && failures.getLast().missing().isEmpty();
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
