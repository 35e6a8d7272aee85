/**
 * Looks at everything that a run names, and writes down what it saw as a lock. What cannot be seen
 * is blamed on the line that names it. What follows from the facts is judged in {@code core}.
 */
@NullMarked
package dev.plumbline.runner.probe;

import org.jspecify.annotations.NullMarked;
