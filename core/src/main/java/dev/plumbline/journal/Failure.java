package dev.plumbline.journal;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.AttemptManifest.Ending;
import dev.plumbline.state.RecordFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code failure.json}: why an attempt failed. The file counts only if the attempt's verdict is a
 * failure.
 *
 * @param progressed whether the attempt saved work that no earlier attempt had saved
 * @param log the name of the most relevant log in the attempt's log folder
 * @param missing the records that a partial candidate lacks
 */
public record Failure(
    Cause cause,
    String message,
    @Nullable String node,
    boolean progressed,
    @Nullable String log,
    List<RecordRange> missing) {
  /** The kinds of failure that need different handling. */
  public enum Cause {
    SETUP(Ending.FAILED),
    PIN_CHANGED(Ending.FAILED),
    SERVER_START(Ending.FAILED),
    ROWS(Ending.FAILED),
    /** Too few records pass the rules for the budget to give {@code keep.rows}. */
    YIELD(Ending.FAILED),
    /**
     * A model, tool or validator has refused everything from the start, or its quota is used up.
     */
    SERVICE(Ending.FAILED),
    /**
     * The attempt did not start its servers, because the first shards all failed in the same way.
     */
    SKIPPED(Ending.FAILED),
    /** The attempt succeeded, but its files were damaged before it became the winner. */
    DAMAGED(Ending.FAILED),
    SERVER_DIED(Ending.FAILED),
    WORKER(Ending.FAILED),
    KILLED(Ending.FAILED),
    TIME_LIMIT(Ending.TIMED_OUT),
    PREEMPTED(Ending.PREEMPTED),
    REQUEUED(Ending.REQUEUED),
    NODE_FAILURE(Ending.NODE_FAILED),
    OUT_OF_MEMORY(Ending.OUT_OF_MEMORY),
    LOST(Ending.UNKNOWN),
    /**
     * Cancelled by {@code plumb cancel}. A job cancelled in any other way counts as {@code KILLED}.
     */
    CANCELLED(Ending.CANCELLED);

    private final Ending ending;

    Cause(Ending ending) {
      this.ending = ending;
    }

    public Ending ending() {
      return ending;
    }

    /** Whether another attempt would fail the same way. */
    public boolean wouldFailAgain() {
      return switch (this) {
        case SETUP, PIN_CHANGED, SERVER_START, ROWS, YIELD, SERVICE, SKIPPED, DAMAGED -> true;
        case SERVER_DIED,
            WORKER,
            KILLED,
            TIME_LIMIT,
            PREEMPTED,
            REQUEUED,
            NODE_FAILURE,
            OUT_OF_MEMORY,
            LOST,
            CANCELLED ->
            false;
      };
    }

    /** Whether a job may report this cause when in fact the scheduler is ending the job. */
    public boolean mayComeFromSignal() {
      return this == SERVER_START || this == SERVER_DIED || this == WORKER || this == KILLED;
    }

    /** Whether the job was working well when it had to end. */
    public boolean cutsShort() {
      return this == TIME_LIMIT || this == PREEMPTED;
    }

    public boolean pointsToNode() {
      return this == NODE_FAILURE || this == SERVER_DIED || this == SERVER_START || this == SETUP;
    }

    /** Whether the job could not start, because of a problem with either the plan or the node. */
    public boolean isStartFailure() {
      return this == SETUP || this == SERVER_START || this == SERVICE || this == SKIPPED;
    }
  }

  private static final Shape<Cause> CAUSE = Shapes.choice(Cause.values());

  public static final RecordFormat<Failure> FORMAT = RecordFormat.of("failure", Failure::declare);

  public static Failure of(Cause cause, String message) {
    return new Failure(cause, message, null, false, null, List.of());
  }

  public Failure on(@Nullable String where, boolean madeProgress) {
    return new Failure(cause, message, node != null ? node : where, madeProgress, log, missing);
  }

  public Failure withMessage(String words) {
    return new Failure(cause, words, node, progressed, log, missing);
  }

  public Failure withLog(String logName) {
    return new Failure(cause, message, node, progressed, logName, missing);
  }

  private static Failure declare(Fields<Failure> f) {
    return new Failure(
        f.key("cause", CAUSE, Failure::cause).required(),
        f.key("message", Format.STRING, Failure::message).required(),
        f.key("node", Format.STRING, Failure::node).orNull(),
        f.key("progressed", Shapes.BOOLEAN, Failure::progressed).required(),
        f.key("log", Format.STRING, Failure::log).orNull(),
        f.key("missing", Shapes.list(RecordRange.SHAPE), Failure::missing).required());
  }
}
