/**
 * The records that control a run. They do not describe the dataset's rows, so no join reads them.
 */
@NullMarked
package dev.plumbline.journal;

import org.jspecify.annotations.NullMarked;
