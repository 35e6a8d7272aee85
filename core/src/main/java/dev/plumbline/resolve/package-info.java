/**
 * Derives a plan from what was requested and what was observed. The compiler derives the plan from
 * the files. The plan reader derives it again from the user-written parts of a stored plan, and
 * compares the two.
 */
@NullMarked
package dev.plumbline.resolve;

import org.jspecify.annotations.NullMarked;
