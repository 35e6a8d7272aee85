package dev.plumbline.dispatch;

import dev.plumbline.state.RejectManifest;
import dev.plumbline.text.Words;
import org.jspecify.annotations.Nullable;

/**
 * The failures of one record.
 *
 * @param count those that were its own
 * @param outages those in a row, up to the last, that were not
 * @param since when the first of those came, in milliseconds
 */
record Tries(RecordFailure last, int count, int outages, long since) {
  static Tries after(@Nullable Tries before, RecordFailure failure, long now) {
    int count = before == null ? 0 : before.count;
    if (!failure.isOutage()) {
      return new Tries(failure, count + 1, 0, now);
    }
    return before == null || before.outages == 0
        ? new Tries(failure, count, 1, now)
        : new Tries(failure, count, before.outages + 1, before.since);
  }

  /**
   * The failed column is asked again first, which costs least. But its input may be to blame, so
   * every second try starts over. An error that no model is behind would only come again.
   */
  Order.Scope scope() {
    boolean startsOver = last.cause() == RecordFailure.Cause.ERROR || count % 2 == 0;
    return last.readsGenerated() && !last.isOutage() && startsOver
        ? Order.Scope.RECORD
        : Order.Scope.COLUMN;
  }

  RejectManifest.Reject reject() {
    return new RejectManifest.Reject(
        last.record(),
        last.seedRow(),
        last.column(),
        Words.of(last.cause()),
        last.message(),
        count);
  }
}
