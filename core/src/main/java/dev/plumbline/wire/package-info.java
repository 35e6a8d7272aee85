/**
 * Every message between Java and the Python worker. {@code WorkerTypesTest} generates the worker's
 * {@code wire.py} from these declarations, so a key that one side misspells fails the build.
 */
@NullMarked
package dev.plumbline.wire;

import org.jspecify.annotations.NullMarked;
