/**
 * What was observed in the environment: the facts that a plan needs and the user does not write.
 */
@NullMarked
package dev.plumbline.lock;

import org.jspecify.annotations.NullMarked;
