/** The interfaces through which jobs are submitted, observed and cancelled. */
@NullMarked
package dev.plumbline.runner.scheduler;

import org.jspecify.annotations.NullMarked;
