/** Untyped values with their places in a file, and the canonical bytes of such values. */
@NullMarked
package dev.plumbline.document;

import org.jspecify.annotations.NullMarked;
