/**
 * Binds located nodes to records. A {@link dev.plumbline.shape.Shape} declares a field once, and
 * reading, writing, defaults and JSON Schema all follow from it.
 */
@NullMarked
package dev.plumbline.shape;

import org.jspecify.annotations.NullMarked;
