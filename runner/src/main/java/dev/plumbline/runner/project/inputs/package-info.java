/** Models, seeds and other inputs on disk: what is in them, and their pins. */
@NullMarked
package dev.plumbline.runner.project.inputs;

import org.jspecify.annotations.NullMarked;
