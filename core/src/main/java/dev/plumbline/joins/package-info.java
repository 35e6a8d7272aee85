/**
 * Four joins that check run state against its plan. Each join is pure, opens no path that a record
 * names, and reports every disagreement. Errors are always reported on the records, never on the
 * plan.
 *
 * <p>{@code ShardSet}, {@code VerifiedWinner} and {@code VerifiedRun} are proofs: no other code can
 * create them, so code that receives a proof cannot have skipped the check.
 */
@NullMarked
package dev.plumbline.joins;

import org.jspecify.annotations.NullMarked;
