/** Policy for the cluster: whether Slurm would accept and start the jobs. */
@NullMarked
package dev.plumbline.checks.policy.cluster;

import org.jspecify.annotations.NullMarked;
