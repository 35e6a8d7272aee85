/** Whether a model starts under vLLM on given GPUs. */
@NullMarked
package dev.plumbline.fit;

import org.jspecify.annotations.NullMarked;
