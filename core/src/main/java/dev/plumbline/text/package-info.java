/** Words for messages, and the means of keeping secrets out of them. */
@NullMarked
package dev.plumbline.text;

import org.jspecify.annotations.NullMarked;
