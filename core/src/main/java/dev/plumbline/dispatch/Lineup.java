package dev.plumbline.dispatch;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RecordSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A shard's records in the order in which they count. Each has a position, from 0. */
final class Lineup {
  private final NavigableMap<Long, RecordRange> byPosition = new TreeMap<>();
  private final NavigableMap<Long, Long> positionsByStart = new TreeMap<>();
  private long size;

  Lineup(List<RecordRange> order) {
    for (RecordRange range : order) {
      byPosition.put(size, range);
      positionsByStart.put(range.startIndex(), size);
      size += range.length();
    }
  }

  long size() {
    return size;
  }

  long positionOf(long record) {
    Map.Entry<Long, Long> range = requireNonNull(positionsByStart.floorEntry(record));
    return range.getValue() + record - range.getKey();
  }

  long recordAt(long position) {
    Map.Entry<Long, RecordRange> range = requireNonNull(byPosition.floorEntry(position));
    return range.getValue().startIndex() + position - range.getKey();
  }

  /** The first records of the set that follow each other. None may be before {@code position}. */
  Optional<RecordRange> firstOf(RecordSet records, long position) {
    return byPosition.tailMap(requireNonNull(byPosition.floorKey(position)), true).values().stream()
        .flatMap(range -> records.firstIn(range).stream())
        .findFirst();
  }

  List<RecordRange> from(long position) {
    return Ranges.after(List.copyOf(byPosition.values()), position);
  }
}
