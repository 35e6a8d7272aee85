/** Values into text for people, and into JSON for programs. */
@NullMarked
package dev.plumbline.cli.render;

import org.jspecify.annotations.NullMarked;
