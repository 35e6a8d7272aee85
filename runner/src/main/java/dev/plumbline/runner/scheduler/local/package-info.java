/** Jobs as processes of this machine. */
@NullMarked
package dev.plumbline.runner.scheduler.local;

import org.jspecify.annotations.NullMarked;
