/** Finds duplicates, estimates the yield, and chooses the dataset's rows from the shards' rows. */
@NullMarked
package dev.plumbline.keep;

import org.jspecify.annotations.NullMarked;
