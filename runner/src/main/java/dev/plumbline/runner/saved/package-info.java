/** Finds the rows that a run has saved so far, to show them or to reuse them. */
@NullMarked
package dev.plumbline.runner.saved;

import org.jspecify.annotations.NullMarked;
