/** Renders values as human-readable text and as JSON. */
@NullMarked
package dev.plumbline.cli.render;

import org.jspecify.annotations.NullMarked;
