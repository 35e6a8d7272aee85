/**
 * Four joins that hold run state to its plan. Each is pure, opens no path that a record names, and
 * reports every disagreement. The plan is never the one that is blamed.
 *
 * <p>{@code ShardSet}, {@code VerifiedWinner} and {@code VerifiedRun} are proofs: no other code can
 * make one, so code that takes one cannot have skipped the check.
 */
@NullMarked
package dev.plumbline.joins;

import org.jspecify.annotations.NullMarked;
