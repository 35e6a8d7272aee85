/** One HTML page about a plan, a run or a benchmark. The template escapes all text. */
@NullMarked
package dev.plumbline.cli.report;

import org.jspecify.annotations.NullMarked;
