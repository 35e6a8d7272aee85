/** The user's files: the run file, the profile, and the starter files. */
@NullMarked
package dev.plumbline.runner.project;

import org.jspecify.annotations.NullMarked;
