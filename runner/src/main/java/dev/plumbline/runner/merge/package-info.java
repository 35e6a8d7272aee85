/** Puts the shards' rows together, in order, and publishes them by one rename. */
@NullMarked
package dev.plumbline.runner.merge;

import org.jspecify.annotations.NullMarked;
