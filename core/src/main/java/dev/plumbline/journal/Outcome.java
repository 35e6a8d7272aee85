package dev.plumbline.journal;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import org.jspecify.annotations.Nullable;

/**
 * {@code journal/0001.outcome.json}: what came of an entry. Whoever writes it first is right, and
 * the others fall in with that.
 *
 * @param job the array that a submission became
 */
public record Outcome(Kind kind, Timestamp at, @Nullable Long job, @Nullable String reason) {
  /** How it turned out. */
  public enum Kind {
    DONE,
    /** Nothing came of it, and it may be decided again. */
    ABANDONED,
    /** It failed in a way that trying again would not mend. */
    REFUSED
  }

  private static final Shape<Kind> KIND = Shapes.choice(Kind.values());

  public static final RecordFormat<Outcome> FORMAT = RecordFormat.of("outcome", Outcome::declare);

  private static Outcome declare(Fields<Outcome> f) {
    return new Outcome(
        f.key("kind", KIND, Outcome::kind).required(),
        f.key("at", Timestamp.SHAPE, Outcome::at).required(),
        f.key("job", Shapes.LONG_COUNT, Outcome::job).orNull(),
        f.key("reason", Format.STRING, Outcome::reason).orNull());
  }
}
