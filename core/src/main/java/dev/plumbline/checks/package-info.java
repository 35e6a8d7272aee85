/**
 * Runs the rules in order. Each rule reports all it finds, and changes nothing. The frozen rules
 * are in {@code invariants}, and those that may change are in {@code policy}.
 */
@NullMarked
package dev.plumbline.checks;

import org.jspecify.annotations.NullMarked;
