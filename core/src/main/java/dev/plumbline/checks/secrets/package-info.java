/** Finds secrets in the user's files, before any other rule can quote them. */
@NullMarked
package dev.plumbline.checks.secrets;

import org.jspecify.annotations.NullMarked;
