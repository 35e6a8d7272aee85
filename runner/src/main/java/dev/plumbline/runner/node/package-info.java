/** What runs inside a job. This package has the parts that its servers, workers and jobs share. */
@NullMarked
package dev.plumbline.runner.node;

import org.jspecify.annotations.NullMarked;
