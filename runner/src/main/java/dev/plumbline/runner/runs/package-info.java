/** Finds, creates and drives runs. The packages after this one each serve a few commands. */
@NullMarked
package dev.plumbline.runner.runs;

import org.jspecify.annotations.NullMarked;
