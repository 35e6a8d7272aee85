/** The rules, one class for each concern. Each reports all it finds, and changes nothing. */
@NullMarked
package dev.plumbline.checks;

import org.jspecify.annotations.NullMarked;
