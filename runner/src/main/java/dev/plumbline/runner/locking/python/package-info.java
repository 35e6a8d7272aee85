/** The client's Python: finding or making it, its extra packages, and calling the worker. */
@NullMarked
package dev.plumbline.runner.locking.python;

import org.jspecify.annotations.NullMarked;
