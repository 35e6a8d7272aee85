/**
 * The client's Python: finding or making it, its extra packages, and the worker that runs in it.
 */
@NullMarked
package dev.plumbline.runner.python;

import org.jspecify.annotations.NullMarked;
