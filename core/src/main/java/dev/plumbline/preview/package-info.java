/** The records of a preview, and what its few answers say about the whole run. */
@NullMarked
package dev.plumbline.preview;

import org.jspecify.annotations.NullMarked;
