/** Applies the audit and the joins to files on the disk. */
@NullMarked
package dev.plumbline.runner.audit;

import org.jspecify.annotations.NullMarked;
