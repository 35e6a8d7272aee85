/** The Hugging Face Hub, and its cache. */
@NullMarked
package dev.plumbline.runner.locking.hub;

import org.jspecify.annotations.NullMarked;
