/** Files, processes and the host. Nothing here knows what a run is. */
@NullMarked
package dev.plumbline.runner.system;

import org.jspecify.annotations.NullMarked;
