/** All that is known of vLLM. Other packages reach it only through {@code ServerKind}. */
@NullMarked
package dev.plumbline.servers.vllm;

import org.jspecify.annotations.NullMarked;
