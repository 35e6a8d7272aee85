/** The {@code plumb} command: arguments in, rendered results out. It decides nothing itself. */
@NullMarked
package dev.plumbline.cli;

import org.jspecify.annotations.NullMarked;
