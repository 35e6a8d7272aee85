/** Other programs, run without a shell and never without a deadline. */
@NullMarked
package dev.plumbline.runner.process;

import org.jspecify.annotations.NullMarked;
