/** The entry points: compile a run file into a plan, or read a stored plan back. */
@NullMarked
package dev.plumbline.compiler;

import org.jspecify.annotations.NullMarked;
