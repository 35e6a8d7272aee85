/**
 * Keeping a job's servers full: how many requests, records and workers it needs, and what limits
 * it.
 */
@NullMarked
package dev.plumbline.pace;

import org.jspecify.annotations.NullMarked;
