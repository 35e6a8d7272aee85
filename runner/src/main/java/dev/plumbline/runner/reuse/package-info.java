/** Plans a run that takes rows from an earlier one, and looks for changes that no pin covers. */
@NullMarked
package dev.plumbline.runner.reuse;

import org.jspecify.annotations.NullMarked;
