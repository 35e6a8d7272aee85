/** Tries a site with real jobs, before a run depends on it. */
@NullMarked
package dev.plumbline.runner.doctor;

import org.jspecify.annotations.NullMarked;
