package dev.plumbline.contracts;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A set of records that changes. Memory use grows with the number of gaps, not of records. */
public final class RecordSet {
  private final NavigableMap<Long, Long> endsByStart = new TreeMap<>();
  private long size;

  /** An empty set. */
  public RecordSet() {}

  /** None of them may be in the set already. */
  public void add(RecordRange range) {
    size += range.length();
    long start = range.startIndex();
    Map.Entry<Long, Long> before = endsByStart.lowerEntry(start);
    Long end = endsByStart.remove(range.endIndexExclusive());
    endsByStart.put(
        before != null && before.getValue() == start ? before.getKey() : start,
        requireNonNullElse(end, range.endIndexExclusive()));
  }

  public void add(long record) {
    add(new RecordRange(record, record + 1));
  }

  /** Returns whether the set had it. */
  public boolean remove(long record) {
    Map.Entry<Long, Long> range = endsByStart.floorEntry(record);
    if (range == null || range.getValue() <= record) {
      return false;
    }
    long end = range.getValue();
    size--;
    endsByStart.remove(range.getKey());
    if (range.getKey() < record) {
      endsByStart.put(range.getKey(), record);
    }
    if (record + 1 < end) {
      endsByStart.put(record + 1, end);
    }
    return true;
  }

  public boolean contains(long record) {
    Map.Entry<Long, Long> range = endsByStart.floorEntry(record);
    return range != null && record < range.getValue();
  }

  public boolean isEmpty() {
    return endsByStart.isEmpty();
  }

  public long size() {
    return size;
  }

  /** The first records within the bounds that follow each other without a gap. */
  public Optional<RecordRange> firstIn(RecordRange bounds) {
    long from = bounds.startIndex();
    Map.Entry<Long, Long> range =
        contains(from) ? endsByStart.floorEntry(from) : endsByStart.higherEntry(from);
    return range == null || range.getKey() >= bounds.endIndexExclusive()
        ? Optional.empty()
        : Optional.of(
            new RecordRange(
                Math.max(from, range.getKey()),
                Math.min(range.getValue(), bounds.endIndexExclusive())));
  }

  public long countBelow(long end) {
    return endsByStart.headMap(end).entrySet().stream()
        .mapToLong(range -> Math.min(end, range.getValue()) - range.getKey())
        .sum();
  }

  public List<RecordRange> ranges() {
    return endsByStart.entrySet().stream()
        .map(each -> new RecordRange(each.getKey(), each.getValue()))
        .toList();
  }

  /** Removes and returns at most {@code count} records, at even distances. */
  public List<Long> takeSpread(long count) {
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
