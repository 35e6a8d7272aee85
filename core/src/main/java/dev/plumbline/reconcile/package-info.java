/**
 * What to do next for a run, as a function of its plan, its state and what the scheduler says.
 * Every action may be carried out twice, or by two at once, or be cut short at any write.
 */
@NullMarked
package dev.plumbline.reconcile;

import org.jspecify.annotations.NullMarked;
