package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.journal.ProcessId;
import java.time.InstantSource;
import java.util.function.Predicate;

/**
 * The process that manages a run.
 *
 * @param isGone true only for a process that is known to have ended
 */
public record Actor(ProcessId self, InstantSource clock, Predicate<ProcessId> isGone) {
  Timestamp now() {
    return new Timestamp(clock.instant());
  }
}
