package dev.plumbline.dispatch;

import java.util.HashMap;
import java.util.Map;

/**
 * How often a record is tried. A few tries are enough for a failure that has never been seen to
 * pass. Once other records have recovered from it, it is a matter of chance, and a record gets so
 * many tries that bad luck is unlikely to cost the shard.
 */
final class TryLimits {
  private static final int FOR_A_REFUSAL = 4;
  private static final int FOR_OTHER_FAILURES = 6;
  private static final int MOST = 50;

  /** The first few recoveries say little, so the estimate starts from this many even chances. */
  private static final double ASSUMED_TRIES = 10;

  private final double acceptedRisk;
  private final Map<String, Recoveries> byKind = new HashMap<>();

  /** Of the records that became rows after a failure: how many, and their retries together. */
  private record Recoveries(long records, long retries) {}

  TryLimits(Workload workload) {
    double unluckyRecords = 0.001 + workload.allowedRejects() / 100.0;
    this.acceptedRisk = unluckyRecords / workload.records().length();
  }

  int of(RecordFailure failure) {
    int least = failure.cause() == RecordFailure.Cause.REFUSED ? FOR_A_REFUSAL : FOR_OTHER_FAILURES;
    Recoveries seen = byKind.get(failure.kind());
    if (seen == null) {
      return least;
    }
    double failsAgain =
        (seen.retries - seen.records + ASSUMED_TRIES / 2) / (seen.retries + ASSUMED_TRIES);
    return Math.clamp(
        (long) Math.ceil(StrictMath.log(acceptedRisk) / StrictMath.log(failsAgain)), least, MOST);
  }

  /** Notes that a record became a row after so many retries. Says whether that raised the limit. */
  boolean recovered(RecordFailure last, int retries) {
    int before = of(last);
    byKind.merge(
        last.kind(),
        new Recoveries(1, retries),
        (old, more) -> new Recoveries(old.records + more.records, old.retries + more.retries));
    return of(last) > before;
  }
}
