/** What runs jobs: Slurm, or child processes on this machine. */
@NullMarked
package dev.plumbline.runner.scheduler;

import org.jspecify.annotations.NullMarked;
