/**
 * Checks a whole run folder against its plan. The rules are here; a {@link
 * dev.plumbline.audit.RunView} supplies the files.
 */
@NullMarked
package dev.plumbline.audit;

import org.jspecify.annotations.NullMarked;
