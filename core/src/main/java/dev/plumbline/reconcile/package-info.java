/**
 * Decides what to do next for a run, as a function of its plan, its state and what the scheduler
 * reports. Every action can safely run twice, run in two processes at once, or be interrupted at
 * any write.
 */
@NullMarked
package dev.plumbline.reconcile;

import org.jspecify.annotations.NullMarked;
