/** What was seen of the world: the facts that a plan needs and that no person writes. */
@NullMarked
package dev.plumbline.lock;

import org.jspecify.annotations.NullMarked;
