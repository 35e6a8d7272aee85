package dev.plumbline.dispatch;

import java.util.HashMap;
import java.util.Map;

/**
 * How many times a record is tried. A few tries are enough for a kind of failure that no retry has
 * fixed so far. Once other records have recovered from that kind of failure, it is treated as
 * random. A record then gets enough tries that bad luck is unlikely to fail the shard.
 */
final class TryLimits {
  private static final int MIN_TRIES_AFTER_REFUSAL = 4;
  private static final int MIN_TRIES = 6;
  private static final int MAX_TRIES = 50;

  /** More tries would fill the dataset with the shortest answers. */
  private static final int MAX_CUTS = 3;

  /**
   * The first few recoveries are weak evidence, so the estimate starts as if this many tries had
   * been made and half had failed.
   */
  private static final double ASSUMED_TRIES = 10;

  private final double acceptedRisk;
  private final int mostCuts;
  private final Map<String, Recoveries> byKind = new HashMap<>();

  /** The number of records that succeeded after a failure, and their total number of retries. */
  private record Recoveries(long records, long retries) {}

  TryLimits(Workload workload) {
    double unluckyRecords = 0.001 + workload.allowance().any() / 100.0;
    this.mostCuts = workload.retriesCutAnswers() ? MAX_CUTS : 1;
    this.acceptedRisk = unluckyRecords / workload.records().length();
  }

  boolean areUsedUp(Tries tries) {
    return tries.isCut() ? tries.cuts() >= mostCuts : tries.count() >= of(tries.last());
  }

  private int of(RecordFailure failure) {
    int minimum =
        failure.cause() == RecordFailure.Cause.REFUSED ? MIN_TRIES_AFTER_REFUSAL : MIN_TRIES;
    Recoveries seen = byKind.get(failure.kind());
    if (seen == null) {
      return minimum;
    }
    double failsAgain =
        (seen.retries - seen.records + ASSUMED_TRIES / 2) / (seen.retries + ASSUMED_TRIES);
    return Math.clamp(
        (long) Math.ceil(StrictMath.log(acceptedRisk) / StrictMath.log(failsAgain)),
        minimum,
        MAX_TRIES);
  }

  /** Notes that a record succeeded after this many retries. Returns whether the limit increased. */
  boolean recovered(RecordFailure last, int retries) {
    int before = of(last);
    byKind.merge(
        last.kind(),
        new Recoveries(1, retries),
        (old, more) -> new Recoveries(old.records + more.records, old.retries + more.retries));
    return of(last) > before;
  }
}
