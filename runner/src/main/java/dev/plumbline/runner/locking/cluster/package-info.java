/**
 * Reads Slurm's limits from the text that its commands print. That text is the same from 22.05 on;
 * their JSON is not.
 */
@NullMarked
package dev.plumbline.runner.locking.cluster;

import org.jspecify.annotations.NullMarked;
