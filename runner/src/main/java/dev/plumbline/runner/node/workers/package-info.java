/** Starts a job's workers, and passes messages between them and the dispatcher. */
@NullMarked
package dev.plumbline.runner.node.workers;

import org.jspecify.annotations.NullMarked;
