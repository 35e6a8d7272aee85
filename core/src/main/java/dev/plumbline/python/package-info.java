/** Python's packaging standards, as far as a lock needs them: PEP 440 and PEP 508. */
@NullMarked
package dev.plumbline.python;

import org.jspecify.annotations.NullMarked;
