/** What a run's attempts did with their time. */
@NullMarked
package dev.plumbline.history;

import org.jspecify.annotations.NullMarked;
