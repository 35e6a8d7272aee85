/** Reads the files that the core is given, and writes what it returns. */
@NullMarked
package dev.plumbline.runner.files;

import org.jspecify.annotations.NullMarked;
