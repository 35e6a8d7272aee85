/** What runs inside a job: the checks, the servers, their endpoints and the worker. */
@NullMarked
package dev.plumbline.runner.job;

import org.jspecify.annotations.NullMarked;
