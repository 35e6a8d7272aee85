/** YAML and JSON into located nodes, and nodes into canonical bytes. */
@NullMarked
package dev.plumbline.document;

import org.jspecify.annotations.NullMarked;
