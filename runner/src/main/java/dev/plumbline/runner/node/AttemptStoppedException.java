package dev.plumbline.runner.node;

import dev.plumbline.journal.Failure;
import dev.plumbline.text.Words;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An attempt cannot go on. */
public final class AttemptStoppedException extends Exception {
  private static final long serialVersionUID = 1;

  private final transient @Nullable Failure failure;

  /**
   * {@code failure} is null if another process records the reason, as when the scheduler ends the
   * job.
   */
  public AttemptStoppedException(@Nullable Failure failure) {
    super(null, null, false, false);
    this.failure = failure;
  }

  public AttemptStoppedException(Failure.Cause cause, String message, Object... arguments) {
    this(Failure.of(cause, Words.fill(message, arguments)));
  }

  public Optional<Failure> failure() {
    return Optional.ofNullable(failure);
  }
}
