/** What a workspace keeps for all its runs: the runtime bundle and the images. */
@NullMarked
package dev.plumbline.runner.workspace;

import org.jspecify.annotations.NullMarked;
