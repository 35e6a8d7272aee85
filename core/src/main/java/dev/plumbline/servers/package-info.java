/** What differs between the types of model server. {@link ServerKind} is the way in. */
@NullMarked
package dev.plumbline.servers;

import org.jspecify.annotations.NullMarked;
