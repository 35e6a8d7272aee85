package dev.plumbline.dispatch;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * One failed try at one record, as the worker reports it.
 *
 * @param seedRow null without a seed
 * @param readsGenerated whether the column would get other input if the record were made again
 */
public record RecordFailure(
    long record,
    @Nullable Long seedRow,
    String column,
    Cause cause,
    String message,
    Blame blame,
    boolean readsGenerated) {
  /** The cause of a failure, judged by whether other records pass on the same server. */
  public enum Blame {
    /** Other records pass. */
    RECORD,
    /** They fail too. */
    OUTAGE,
    /** No record has passed yet. */
    SETUP
  }

  /** The kinds of failure. */
  public enum Cause {
    /** Status 429, 503 or 529: the request should be sent again later. */
    BUSY,
    /** The server refuses this request, for example because the prompt is too long. */
    REFUSED,
    SERVER_ERROR,
    TIMEOUT,
    /** The reply has no content. */
    NO_ANSWER,
    /** The answer stops at {@code max_tokens}, or at the end of the context. */
    CUT,
    /** The answer is not whole, or not in the format that the column asks for. */
    BAD_ANSWER,
    /** The value cannot be stored without loss. */
    BAD_VALUE,
    /** A template, a validator or a plugin has failed. */
    ERROR
  }

  private static final Shape<Cause> CAUSE = Shapes.choice(Cause.values()).named("Cause");

  private static final Shape<Blame> BLAME = Shapes.choice(Blame.values()).named("Blame");

  public static final Shape<RecordFailure> SHAPE =
      Shapes.object(f ->
          new RecordFailure(
              f.key("record", Shapes.LONG_INDEX, RecordFailure::record).required(),
              f.key("seed_row", Shapes.LONG_INDEX, RecordFailure::seedRow).orNull(),
              f.key("column", Format.STRING, RecordFailure::column).required(),
              f.key("cause", CAUSE, RecordFailure::cause).required(),
              f.key("message", Format.STRING, RecordFailure::message).required(),
              f.key("blame", BLAME, RecordFailure::blame).required(),
              f.key("reads_generated", Shapes.BOOLEAN, RecordFailure::readsGenerated).required()));

  public RecordFailure withMessage(String words) {
    return new RecordFailure(record, seedRow, column, cause, words, blame, readsGenerated);
  }

  RecordFailure withCause(Cause other) {
    return new RecordFailure(record, seedRow, column, other, message, blame, readsGenerated);
  }

  boolean isOutage() {
    return blame != Blame.RECORD;
  }

  /** A grouping key. Failures with the same key are about equally likely to be fixed by a retry. */
  String kind() {
    return column
        + " "
        + cause
        + (cause == Cause.REFUSED ? " " + message.replaceAll("[0-9]+", "") : "");
  }
}
