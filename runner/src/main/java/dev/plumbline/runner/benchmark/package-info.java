/** Starts a benchmark's runs, and reads their results. */
@NullMarked
package dev.plumbline.runner.benchmark;

import org.jspecify.annotations.NullMarked;
