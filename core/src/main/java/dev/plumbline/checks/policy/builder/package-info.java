/** Policy for the builder: its columns, its requests, and whether its rows would repeat. */
@NullMarked
package dev.plumbline.checks.policy.builder;

import org.jspecify.annotations.NullMarked;
