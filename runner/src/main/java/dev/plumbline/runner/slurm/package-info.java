/**
 * Slurm, through the text that its commands print. That is the same from 22.05 on; their JSON is
 * not.
 */
@NullMarked
package dev.plumbline.runner.slurm;

import org.jspecify.annotations.NullMarked;
