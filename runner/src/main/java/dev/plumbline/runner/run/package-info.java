/**
 * A run's life as writes to its store and calls to its scheduler. Nothing here touches the disk or
 * the clock directly, so the simulation runs this very code.
 */
@NullMarked
package dev.plumbline.runner.run;

import org.jspecify.annotations.NullMarked;
