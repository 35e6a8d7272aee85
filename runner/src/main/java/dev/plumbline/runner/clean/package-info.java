/** Finds and deletes what a workspace no longer needs. */
@NullMarked
package dev.plumbline.runner.clean;

import org.jspecify.annotations.NullMarked;
