/** A workspace's container images. */
@NullMarked
package dev.plumbline.runner.locking.images;

import org.jspecify.annotations.NullMarked;
