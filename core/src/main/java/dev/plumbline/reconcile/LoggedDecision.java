package dev.plumbline.reconcile;

import dev.plumbline.journal.Decision;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.journal.Outcome;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A journal entry, and what has come of it.
 *
 * @param isReleased whether a submission's attempts are all recorded, and its jobs let go
 */
public record LoggedDecision(
    int number, JournalEntry entry, @Nullable Outcome outcome, boolean isReleased) {
  public Decision decision() {
    return entry.decision();
  }

  /** The array that it became, if it is a submission that became one. */
  public Optional<Long> job() {
    return Optional.ofNullable(outcome).map(Outcome::job);
  }

  public boolean is(Outcome.Kind kind) {
    return outcome != null && outcome.kind() == kind;
  }

  /** Whether nothing is left to do for it, so that it never changes again. */
  public boolean isSettled() {
    return switch (entry.decision()) {
      case Decision.Submit _ -> outcome != null && (outcome.job() == null || isReleased);
      case Decision.Merge _ -> outcome != null;
      case Decision.Cancel _, Decision.Continue _ -> true;
    };
  }
}
