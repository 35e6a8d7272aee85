/**
 * Turns a benchmark file into a run file for each case, and picks the best cases from their
 * measurements.
 */
@NullMarked
package dev.plumbline.benchmark;

import org.jspecify.annotations.NullMarked;
