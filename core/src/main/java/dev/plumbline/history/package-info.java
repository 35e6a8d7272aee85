/** The timing, usage and failures of a run's attempts. */
@NullMarked
package dev.plumbline.history;

import org.jspecify.annotations.NullMarked;
