package dev.plumbline.reconcile;

import dev.plumbline.journal.Decision;
import dev.plumbline.journal.JournalEntry;
import dev.plumbline.journal.Outcome;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A journal entry and its outcome.
 *
 * @param isReleased whether all attempts of a submission are recorded and its jobs are released
 */
public record LoggedDecision(
    int number, JournalEntry entry, @Nullable Outcome outcome, boolean isReleased) {
  public Decision decision() {
    return entry.decision();
  }

  /** The id of the job array, if this entry is a submission that created an array. */
  public Optional<Long> job() {
    return Optional.ofNullable(outcome).map(Outcome::job);
  }

  public boolean is(Outcome.Kind kind) {
    return outcome != null && outcome.kind() == kind;
  }

  /** Whether no work is left for this entry, so that it never changes again. */
  public boolean isSettled() {
    return switch (entry.decision()) {
      case Decision.Submit _ -> outcome != null && (outcome.job() == null || isReleased);
      case Decision.Merge _ -> outcome != null;
      case Decision.Cancel _, Decision.Continue _, Decision.Connect _ -> true;
    };
  }
}
