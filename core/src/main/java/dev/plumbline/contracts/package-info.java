/**
 * The types that plan and state share. Each is defined once, and no instance can contain an invalid
 * value.
 */
@NullMarked
package dev.plumbline.contracts;

import org.jspecify.annotations.NullMarked;
