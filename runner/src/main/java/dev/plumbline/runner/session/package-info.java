/**
 * Runs on the real disk and the real scheduler: finding them, creating them, and looking after
 * them.
 */
@NullMarked
package dev.plumbline.runner.session;

import org.jspecify.annotations.NullMarked;
