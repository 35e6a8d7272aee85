/** Problems as values: what is wrong, where, and what to do about it. */
@NullMarked
package dev.plumbline.diagnostics;

import org.jspecify.annotations.NullMarked;
