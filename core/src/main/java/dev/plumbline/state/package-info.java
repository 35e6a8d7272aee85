/**
 * The records that a run writes to disk, and the rules that each record must satisfy on its own.
 * This package does not check records against a plan.
 */
@NullMarked
package dev.plumbline.state;

import org.jspecify.annotations.NullMarked;
