/**
 * The files that the user writes: the run file, its builder and the profile catalog. Nothing here
 * is resolved.
 */
@NullMarked
package dev.plumbline.config;

import org.jspecify.annotations.NullMarked;
