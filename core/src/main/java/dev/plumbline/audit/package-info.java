/**
 * Holds a whole run folder to its plan. The rules are here; a {@link dev.plumbline.audit.RunView}
 * brings the files.
 */
@NullMarked
package dev.plumbline.audit;

import org.jspecify.annotations.NullMarked;
