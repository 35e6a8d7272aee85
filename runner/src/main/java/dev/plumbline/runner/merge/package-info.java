/** Joins the shards' rows in order, and publishes the dataset with one rename. */
@NullMarked
package dev.plumbline.runner.merge;

import org.jspecify.annotations.NullMarked;
