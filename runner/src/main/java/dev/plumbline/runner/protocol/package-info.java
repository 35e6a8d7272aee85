/**
 * Creating a run, reconciling it and publishing its winners. This code does I/O only through the
 * store and the scheduler, so the simulation can run it unchanged.
 */
@NullMarked
package dev.plumbline.runner.protocol;

import org.jspecify.annotations.NullMarked;
