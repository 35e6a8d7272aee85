/** Which model has which GPU of a pool, at the start of a job and while it runs. */
@NullMarked
package dev.plumbline.pool;

import org.jspecify.annotations.NullMarked;
