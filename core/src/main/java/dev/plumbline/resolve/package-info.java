/**
 * Derives a plan from what was asked for and what was seen. The compiler derives it from the files;
 * the plan reader derives it again from a stored plan's own authored parts, and compares.
 */
@NullMarked
package dev.plumbline.resolve;

import org.jspecify.annotations.NullMarked;
