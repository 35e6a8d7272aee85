/** The types that plan and state share. Each exists once, and no instance holds a bad value. */
@NullMarked
package dev.plumbline.contracts;

import org.jspecify.annotations.NullMarked;
