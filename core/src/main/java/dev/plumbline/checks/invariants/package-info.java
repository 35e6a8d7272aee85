/**
 * What jobs rely on in version 1 of the plan format. The reader of a stored plan checks these rules
 * again, so they are frozen: they may be relaxed, and never made stricter. A new rule belongs in
 * {@code policy}.
 */
@NullMarked
package dev.plumbline.checks.invariants;

import org.jspecify.annotations.NullMarked;
