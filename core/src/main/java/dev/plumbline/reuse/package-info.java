/** Decides which values of an earlier run a new run may copy. */
@NullMarked
package dev.plumbline.reuse;

import org.jspecify.annotations.NullMarked;
