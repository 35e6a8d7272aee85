/** Policy for the servers: their arguments, their memory, and whether they get enough requests. */
@NullMarked
package dev.plumbline.checks.policy.serving;

import org.jspecify.annotations.NullMarked;
