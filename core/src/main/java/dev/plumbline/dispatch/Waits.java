package dev.plumbline.dispatch;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * The records that are told to wait while other records pass, such as a prompt that is larger than
 * a provider's tokens a minute.
 */
final class Waits {
  /** The most refusals of one record. With their pauses they outlast a per-minute rate limit. */
  static final int MOST = 8;

  private static final long FIRST_PAUSE_MILLIS = 2000;
  private static final int MAX_DOUBLINGS = 3;

  private final Map<Long, Series> byRecord = new HashMap<>();
  private final List<Long> crowdedOut = new ArrayList<>();

  /** {@code made} is the shard's number of rows at the first of these refusals. */
  private record Series(int refusals, long made) {}

  /**
   * Counts one more refusal. Returns the pause before the next try, or nothing if the record has no
   * tries left.
   */
  OptionalLong refused(long record, long made) {
    Series before = byRecord.getOrDefault(record, new Series(0, made));
    if (before.refusals + 1 < MOST) {
      byRecord.put(record, new Series(before.refusals + 1, before.made));
      return OptionalLong.of(FIRST_PAUSE_MILLIS << Math.min(before.refusals, MAX_DOUBLINGS));
    }
    byRecord.remove(record);
    if (made != before.made) {
      crowdedOut.add(record);
    }
    return OptionalLong.empty();
  }

  void forget(long record) {
    byRecord.remove(record);
  }

  /**
   * The records that ran out of tries while other records used up the rate limit. They get new
   * tries when the others are finished, or the dataset would lose its longest prompts.
   */
  List<Long> takeCrowdedOut() {
    List<Long> records = List.copyOf(crowdedOut);
    crowdedOut.clear();
    return records;
  }
}
