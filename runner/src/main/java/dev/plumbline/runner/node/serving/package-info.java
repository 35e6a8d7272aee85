/** Starts, watches and stops a job's model servers. */
@NullMarked
package dev.plumbline.runner.node.serving;

import org.jspecify.annotations.NullMarked;
