/**
 * The records with which a run steers itself. None says anything of the rows, so no join reads
 * them.
 */
@NullMarked
package dev.plumbline.journal;

import org.jspecify.annotations.NullMarked;
