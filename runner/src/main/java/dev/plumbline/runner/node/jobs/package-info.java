/** The two kinds of job that make rows: an attempt at a shard, and a preview. */
@NullMarked
package dev.plumbline.runner.node.jobs;

import org.jspecify.annotations.NullMarked;
