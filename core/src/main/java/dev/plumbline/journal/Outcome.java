package dev.plumbline.journal;

import dev.plumbline.contracts.Tally;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code journal/0001.outcome.json}: the result of a journal entry. The first process to write this
 * file decides the outcome, and all other processes accept it.
 *
 * @param job the id of the job array that a submission created
 * @param tally what a merge has found, if the plan has {@code keep}
 */
public record Outcome(
    Kind kind,
    Timestamp at,
    @Nullable Long job,
    @Nullable String reason,
    @Nullable Tally tally,
    List<TopUp> topUps) {
  /** The shard gets another attempt after this one, to make {@code rows} rows in all. */
  public record TopUp(Decision.AttemptRef after, long rows) {
    private static final Shape<TopUp> SHAPE =
        Shapes.object(f ->
            new TopUp(
                f.key("after", Decision.AttemptRef.SHAPE, TopUp::after).required(),
                f.key("rows", Shapes.LONG_COUNT, TopUp::rows).required()));
  }

  public Outcome(Kind kind, Timestamp at, @Nullable Long job, @Nullable String reason) {
    this(kind, at, job, reason, null, List.of());
  }

  /** The kinds of outcome. */
  public enum Kind {
    DONE,
    /** The entry had no effect, and the same decision may be made again. */
    ABANDONED,
    /** The action failed in a way that a retry would not fix. */
    REFUSED,
    /**
     * A merge has found fewer rows than {@code keep.rows}. Without a top-up, the run has failed.
     */
    SHORT
  }

  private static final Shape<Kind> KIND = Shapes.choice(Kind.values());

  public static final RecordFormat<Outcome> FORMAT = RecordFormat.of("outcome", Outcome::declare);

  private static Outcome declare(Fields<Outcome> f) {
    return new Outcome(
        f.key("kind", KIND, Outcome::kind).required(),
        f.key("at", Timestamp.SHAPE, Outcome::at).required(),
        f.key("job", Shapes.LONG_COUNT, Outcome::job).orNull(),
        f.key("reason", Format.STRING, Outcome::reason).orNull(),
        f.key("records", Tally.SHAPE, Outcome::tally).orOmit(),
        f.key("top_ups", Shapes.list(TopUp.SHAPE), Outcome::topUps).omitIf(List.of()));
  }
}
