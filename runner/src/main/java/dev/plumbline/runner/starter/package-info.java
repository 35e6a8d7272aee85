/** Writes a first run file or profile. */
@NullMarked
package dev.plumbline.runner.starter;

import org.jspecify.annotations.NullMarked;
