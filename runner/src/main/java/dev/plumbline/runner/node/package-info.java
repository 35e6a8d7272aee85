/** What runs inside a job: the checks, the servers and the worker. */
@NullMarked
package dev.plumbline.runner.node;

import org.jspecify.annotations.NullMarked;
