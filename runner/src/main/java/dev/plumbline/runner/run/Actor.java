package dev.plumbline.runner.run;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.Author;
import java.time.InstantSource;
import java.util.function.Predicate;

/**
 * The process that looks after a run.
 *
 * @param isGone true only of a process that is known to have ended
 */
public record Actor(Author self, InstantSource clock, Predicate<Author> isGone) {
  Timestamp now() {
    return new Timestamp(clock.instant());
  }
}
