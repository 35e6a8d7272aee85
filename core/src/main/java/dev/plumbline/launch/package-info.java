/** What a job runs, derived from a plan: the batch scripts, and each server's command. */
@NullMarked
package dev.plumbline.launch;

import org.jspecify.annotations.NullMarked;
