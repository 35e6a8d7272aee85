package dev.plumbline.dispatch;

import dev.plumbline.contracts.Reject;
import dev.plumbline.text.Words;
import org.jspecify.annotations.Nullable;

/**
 * The failures of one record.
 *
 * @param count the number of failures that the record itself caused
 * @param cuts how many of those were cut answers
 * @param outages the number of consecutive failures, up to the latest, that the record did not
 *     cause
 * @param since when the first of these outages happened, in milliseconds
 */
record Tries(RecordFailure last, int count, int cuts, int outages, long since) {
  static Tries after(@Nullable Tries before, RecordFailure failure, long now) {
    int count = before == null ? 0 : before.count;
    int cuts = before == null ? 0 : before.cuts;
    if (!failure.isOutage()) {
      return new Tries(
          failure, count + 1, cuts + (failure.cause() == RecordFailure.Cause.CUT ? 1 : 0), 0, now);
    }
    return before == null || before.outages == 0
        ? new Tries(failure, count, cuts, 1, now)
        : new Tries(failure, count, cuts, before.outages + 1, before.since);
  }

  boolean isCut() {
    return last.cause() == RecordFailure.Cause.CUT;
  }

  /**
   * The first retry regenerates only the failed column, which is cheapest. But the column's input
   * may be the cause, so every second retry regenerates the whole record. So does every retry of an
   * error that does not come from a model, because the same input would give the same error.
   */
  Order.Scope scope() {
    boolean startsOver = last.cause() == RecordFailure.Cause.ERROR || count % 2 == 0;
    return last.readsGenerated() && !last.isOutage() && startsOver
        ? Order.Scope.RECORD
        : Order.Scope.COLUMN;
  }

  Reject reject() {
    return new Reject(
        last.record(),
        last.seedRow(),
        last.column(),
        Words.of(last.cause()),
        last.message(),
        count);
  }
}
