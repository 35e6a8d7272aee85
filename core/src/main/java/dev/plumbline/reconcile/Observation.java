package dev.plumbline.reconcile;

import dev.plumbline.contracts.Timestamp;
import java.util.List;

/**
 * What was seen of the scheduler, after the run's records were read.
 *
 * @param jobs the run's own. Of two sightings of one job, the later counts
 * @param queued all the person's jobs that have a place in the queue, each task counted
 * @param hasHistory whether a job that has left the queue may yet turn up in accounting
 * @param isUnsettledOurs whether we ourselves made the journal's unsettled entry
 * @param isUnsettledOrphaned whether its author is known to be gone
 */
public record Observation(
    Timestamp time,
    List<ObservedJob> jobs,
    long queued,
    boolean hasHistory,
    boolean isUnsettledOurs,
    boolean isUnsettledOrphaned) {}
