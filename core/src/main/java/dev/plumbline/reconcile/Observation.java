package dev.plumbline.reconcile;

import dev.plumbline.contracts.Timestamp;
import java.util.List;

/**
 * The scheduler's state, observed after the run's records were read.
 *
 * @param jobs the run's jobs. If a job is listed twice, the later entry counts
 * @param queued the number of all the user's jobs in the queue, counting each array task
 * @param hasHistory whether a job that has left the queue may still appear in accounting
 * @param isUnsettledOurs whether this process wrote the journal's unsettled entry
 * @param isUnsettledOrphaned whether the process that wrote that entry is known to have ended
 */
public record Observation(
    Timestamp time,
    List<ObservedJob> jobs,
    long queued,
    boolean hasHistory,
    boolean isUnsettledOurs,
    boolean isUnsettledOrphaned) {}
