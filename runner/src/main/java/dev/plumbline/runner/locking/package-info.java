/**
 * Looks at everything that a run names, and writes what it finds as a lock. Each probe reports an
 * error on the line that names the thing. The core then judges the facts.
 */
@NullMarked
package dev.plumbline.runner.locking;

import org.jspecify.annotations.NullMarked;
