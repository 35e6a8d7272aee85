/** Benchmarks on disk: their files, their folders in the workspace, and the runs of their cases. */
@NullMarked
package dev.plumbline.runner.benchmark;

import org.jspecify.annotations.NullMarked;
