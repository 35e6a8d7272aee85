/** Finds, creates and drives workflows. Each of their stages is an ordinary run. */
@NullMarked
package dev.plumbline.runner.stages;

import org.jspecify.annotations.NullMarked;
