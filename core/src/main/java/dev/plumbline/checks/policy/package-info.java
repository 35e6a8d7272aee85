/**
 * The rules that only the compiler applies, so that they can change without making a stored plan
 * unreadable. Those about the run file as a whole are here, and the others in the packages below.
 */
@NullMarked
package dev.plumbline.checks.policy;

import org.jspecify.annotations.NullMarked;
