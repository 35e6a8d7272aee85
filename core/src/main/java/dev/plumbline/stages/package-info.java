/** The layer above runs: what a submission of several stages has fixed, and which stage is next. */
@NullMarked
package dev.plumbline.stages;

import org.jspecify.annotations.NullMarked;
