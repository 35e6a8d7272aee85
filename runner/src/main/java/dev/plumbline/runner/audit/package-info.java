/** Walks a run folder on disk for the audit, and reads its data files. */
@NullMarked
package dev.plumbline.runner.audit;

import org.jspecify.annotations.NullMarked;
