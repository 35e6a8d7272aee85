/** Models and seeds, on disk and on the Hub: what they hold, and what pins them. */
@NullMarked
package dev.plumbline.runner.inputs;

import org.jspecify.annotations.NullMarked;
