package dev.plumbline.runner.locking;

import dev.plumbline.wire.Handover;
import org.jspecify.annotations.Nullable;

/**
 * Where a run stands among stages, for its rehearsal.
 *
 * @param earlier null for a first stage, and for a run without stages
 */
record Link(@Nullable Handover earlier, boolean hasNext) {
  static final Link NONE = new Link(null, false);
}
