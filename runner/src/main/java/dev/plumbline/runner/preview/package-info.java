/** The command's side of a preview. */
@NullMarked
package dev.plumbline.runner.preview;

import org.jspecify.annotations.NullMarked;
