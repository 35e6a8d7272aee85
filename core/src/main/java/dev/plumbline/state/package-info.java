/** What a run leaves on disk, and the rules that each record obeys by itself. It knows no plan. */
@NullMarked
package dev.plumbline.state;

import org.jspecify.annotations.NullMarked;
