/** One address for each model alias, in front of all its servers. */
@NullMarked
package dev.plumbline.runner.node.endpoint;

import org.jspecify.annotations.NullMarked;
