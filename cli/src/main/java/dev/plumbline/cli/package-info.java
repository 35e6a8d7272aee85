/** The {@code plumb} command. It parses arguments and renders results; the logic is elsewhere. */
@NullMarked
package dev.plumbline.cli;

import org.jspecify.annotations.NullMarked;
