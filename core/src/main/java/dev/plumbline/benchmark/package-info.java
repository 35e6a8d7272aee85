/** From a benchmark file to the run files of its cases, and from their measurements to a choice. */
@NullMarked
package dev.plumbline.benchmark;

import org.jspecify.annotations.NullMarked;
