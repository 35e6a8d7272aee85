/** One class for each thing that a command asks for. */
@NullMarked
package dev.plumbline.runner.service;

import org.jspecify.annotations.NullMarked;
