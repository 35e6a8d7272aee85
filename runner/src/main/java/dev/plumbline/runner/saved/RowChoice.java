package dev.plumbline.runner.saved;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;

/** Which records to show. */
public sealed interface RowChoice {
  /** The lowest. */
  record First(int count) implements RowChoice {}

  /** Some at random. */
  record Sample(int count) implements RowChoice {}

  /** These, as far as they exist. */
  record Listed(List<Long> records) implements RowChoice {}

  /** In ascending order. */
  default List<Long> among(List<RecordRange> ranges) {
    long all = Ranges.count(ranges);
    return switch (this) {
      case First(int count) -> at(ranges, LongStream.range(0, Math.min(count, all)));
      case Sample(int count) ->
          at(
              ranges,
              new Random()
                  .longs(0, Math.max(1, all))
                  .distinct()
                  .limit(Math.min(count, all))
                  .sorted());
      case Listed(List<Long> records) ->
          records.stream()
              .distinct()
              .sorted()
              .filter(record -> Ranges.contains(ranges, record))
              .toList();
    };
  }

  default List<Reject> amongRejects(List<Reject> all) {
    Set<Long> chosen = Set.copyOf(among(Ranges.of(all)));
    return all.stream().filter(reject -> chosen.contains(reject.record())).toList();
  }

  /** The records at these ascending positions. */
  private static List<Long> at(List<RecordRange> ranges, LongStream positions) {
    List<Long> records = new ArrayList<>();
    int range = 0;
    long before = 0;
    for (long position : positions.toArray()) {
      while (position >= before + ranges.get(range).length()) {
        before += ranges.get(range++).length();
      }
      records.add(ranges.get(range).startIndex() + position - before);
    }
    return records;
  }
}
