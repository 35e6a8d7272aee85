/** The kinds of job: an attempt at a shard, a preview, and the trial of a site. */
@NullMarked
package dev.plumbline.runner.node.jobs;

import org.jspecify.annotations.NullMarked;
