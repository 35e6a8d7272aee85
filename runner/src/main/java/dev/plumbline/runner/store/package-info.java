/**
 * A run's folder as two kinds of write: create, which only one can do, and replace. There are no
 * locks.
 */
@NullMarked
package dev.plumbline.runner.store;

import org.jspecify.annotations.NullMarked;
