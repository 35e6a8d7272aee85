package dev.plumbline.checks.policy.cluster;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Place;

/**
 * Why one partition would not run a job. It is reported only if no other partition will run the
 * job.
 */
record Objection(Code code, Place place, String message, String help) {}
