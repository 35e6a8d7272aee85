package dev.plumbline.dispatch;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What has passed so far where models take turns. The first row may then take hours, so the lack of
 * rows says nothing, and a column that never passes must be noticed without them.
 */
final class Turns {
  private static final int FAILED_RECORDS = 100;

  /** Long enough for a column that has passed to be saved. */
  private static final long PATIENCE_MILLIS = 30_000;

  private final Set<String> passedColumns = new HashSet<>();
  private final Map<String, Failing> failing = new HashMap<>();
  private final Map<List<String>, Long> recordsByColumns = new HashMap<>();

  private record Failing(long since, Set<Long> records) {}

  void saved(Event.ColumnsSaved saved) {
    if (!saved.columns().isEmpty()) {
      passedColumns.addAll(saved.columns());
      recordsByColumns.merge(saved.columns(), saved.records(), Long::sum);
    }
  }

  /** About how many records have got past their first model. */
  long passed() {
    return recordsByColumns.values().stream().mapToLong(Long::longValue).max().orElse(0);
  }

  /**
   * Counts a failure from before the first row. True if its column fails for every record. Each of
   * them would otherwise start over, and pay for the earlier turns again.
   */
  boolean neverPasses(RecordFailure failure, long now) {
    if (passedColumns.isEmpty() || passedColumns.contains(failure.column())) {
      return false;
    }
    Failing column =
        failing.computeIfAbsent(failure.column(), _ -> new Failing(now, new HashSet<>()));
    column.records.add(failure.record());
    return column.records.size() >= FAILED_RECORDS && now - column.since >= PATIENCE_MILLIS;
  }
}
