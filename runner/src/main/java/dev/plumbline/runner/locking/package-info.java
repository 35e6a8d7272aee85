/**
 * Inspects everything that a run names, and writes the facts as a lock. Each probe reports an error
 * on the line that names the faulty item. The core module then validates the facts.
 */
@NullMarked
package dev.plumbline.runner.locking;

import org.jspecify.annotations.NullMarked;
