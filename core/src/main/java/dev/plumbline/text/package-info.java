/** Builds the text of messages, and keeps secrets out of them. */
@NullMarked
package dev.plumbline.text;

import org.jspecify.annotations.NullMarked;
