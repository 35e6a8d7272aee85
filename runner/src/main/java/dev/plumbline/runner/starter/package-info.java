/** The first files that a person needs, written so that they work as they are. */
@NullMarked
package dev.plumbline.runner.starter;

import org.jspecify.annotations.NullMarked;
