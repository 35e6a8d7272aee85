/**
 * Reads and links the user's files, for the compiler and for locking. It is not part of the API.
 */
@NullMarked
package dev.plumbline.compiler.draft;

import org.jspecify.annotations.NullMarked;
