/** The plan: everything that a run needs, resolved, immutable, and identified by its digest. */
@NullMarked
package dev.plumbline.plan;

import org.jspecify.annotations.NullMarked;
