/** What differs between the types of model server. Each is one class. */
@NullMarked
package dev.plumbline.servers;

import org.jspecify.annotations.NullMarked;
