/** The entry point of the processes that Plumbline itself starts. */
@NullMarked
package dev.plumbline.runner.inside;

import org.jspecify.annotations.NullMarked;
