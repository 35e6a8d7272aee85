/** YAML and JSON into located nodes, within fixed limits. */
@NullMarked
package dev.plumbline.parse;

import org.jspecify.annotations.NullMarked;
