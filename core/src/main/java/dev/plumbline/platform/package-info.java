/** What differs between Slurm and this machine. Each is one class. */
@NullMarked
package dev.plumbline.platform;

import org.jspecify.annotations.NullMarked;
