package dev.plumbline.dispatch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.RecordRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The records not yet sent to a worker, in order. Memory use grows with the number of gaps, not of
 * records.
 */
final class Backlog {
  private final NavigableMap<Long, Long> endsByStart = new TreeMap<>();
  private long size;

  void add(RecordRange range) {
    size += range.length();
    long start = range.startIndex();
    Map.Entry<Long, Long> before = endsByStart.lowerEntry(start);
    Long end = endsByStart.remove(range.endIndexExclusive());
    endsByStart.put(
        before != null && before.getValue() == start ? before.getKey() : start,
        requireNonNullElse(end, range.endIndexExclusive()));
  }

  void add(long record) {
    add(new RecordRange(record, record + 1));
  }

  /** The record must be in the backlog. */
  void remove(long record) {
    Map.Entry<Long, Long> range = requireNonNull(endsByStart.floorEntry(record));
    long end = range.getValue();
    size--;
    endsByStart.remove(range.getKey());
    if (range.getKey() < record) {
      endsByStart.put(range.getKey(), record);
    }
    if (record + 1 < end) {
      endsByStart.put(record + 1, end);
    }
  }

  boolean isEmpty() {
    return endsByStart.isEmpty();
  }

  long size() {
    return size;
  }

  /** {@code start} must not be after the first record. */
  long firstAbsentFrom(long start) {
    return endsByStart.getOrDefault(start, start);
  }

  long first() {
    return endsByStart.firstKey();
  }

  /** Removes and returns the first records: at most {@code limit}, and all below {@code end}. */
  List<Long> take(long limit, long end) {
    List<Long> taken = new ArrayList<>();
    while (taken.size() < limit && !isEmpty() && first() < end) {
      taken.add(first());
      remove(first());
    }
    return taken;
  }

  List<RecordRange> ranges() {
    return endsByStart.entrySet().stream()
        .map(each -> new RecordRange(each.getKey(), each.getValue()))
        .toList();
  }

  /** Removes and returns at most {@code count} records, at even distances. */
  List<Long> takeSpread(long count) {
    long step = Math.max(1, size / count);
    List<Long> taken = new ArrayList<>();
    long offset = step - 1;
    for (RecordRange range : ranges()) {
      for (; offset < range.length() && taken.size() < count; offset += step) {
        taken.add(range.startIndex() + offset);
      }
      offset -= range.length();
    }
    taken.forEach(this::remove);
    return taken;
  }
}
