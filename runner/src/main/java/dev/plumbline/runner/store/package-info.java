/**
 * The run folder. It has two kinds of write: create, which only one process can win, and replace.
 * There are no locks.
 */
@NullMarked
package dev.plumbline.runner.store;

import org.jspecify.annotations.NullMarked;
