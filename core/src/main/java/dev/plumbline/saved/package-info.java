/** Values that a run has saved, and where a job keeps them. */
@NullMarked
package dev.plumbline.saved;

import org.jspecify.annotations.NullMarked;
