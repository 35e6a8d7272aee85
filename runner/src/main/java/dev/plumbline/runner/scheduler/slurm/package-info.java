/** Jobs on Slurm. */
@NullMarked
package dev.plumbline.runner.scheduler.slurm;

import org.jspecify.annotations.NullMarked;
