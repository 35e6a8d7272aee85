package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Sets of records, each a list of ascending ranges that do not overlap. */
public final class Ranges {
  /** Pairs of a start and an excluded end, since a segment may have hundreds. */
  public static final Shape<List<RecordRange>> SHAPE =
      Shapes.list(
          Shapes.list(Shapes.LONG_INDEX, 2, 2)
              .as(
                  ends ->
                      ends.isEmpty()
                          ? RecordRange.SHAPE.example()
                          : new RecordRange(ends.getFirst(), ends.getLast()),
                  range -> List.of(range.startIndex(), range.endIndexExclusive())));

  private Ranges() {}

  /** The given ranges may be in any order, and may overlap. */
  public static List<RecordRange> union(Stream<RecordRange> ranges) {
    List<RecordRange> joined = new ArrayList<>();
    for (RecordRange next :
        ranges.sorted(Comparator.comparingLong(RecordRange::startIndex)).toList()) {
      if (joined.isEmpty() || joined.getLast().endIndexExclusive() < next.startIndex()) {
        joined.add(next);
      } else {
        RecordRange last = joined.removeLast();
        joined.add(
            new RecordRange(
                last.startIndex(), Math.max(last.endIndexExclusive(), next.endIndexExclusive())));
      }
    }
    return joined;
  }

  public static List<RecordRange> minus(List<RecordRange> all, List<RecordRange> taken) {
    List<RecordRange> left = new ArrayList<>();
    int first = 0;
    for (RecordRange range : all) {
      long start = range.startIndex();
      while (first < taken.size() && taken.get(first).endIndexExclusive() <= start) {
        first++;
      }
      for (int i = first;
          i < taken.size() && taken.get(i).startIndex() < range.endIndexExclusive();
          i++) {
        if (start < taken.get(i).startIndex()) {
          left.add(new RecordRange(start, taken.get(i).startIndex()));
        }
        start = taken.get(i).endIndexExclusive();
      }
      if (start < range.endIndexExclusive()) {
        left.add(new RecordRange(start, range.endIndexExclusive()));
      }
    }
    return left;
  }

  public static List<RecordRange> without(RecordRange all, List<Reject> rejects) {
    return minus(List.of(all), of(rejects));
  }

  public static List<RecordRange> of(List<Reject> rejects) {
    return union(rejects.stream().map(each -> new RecordRange(each.record(), each.record() + 1)));
  }

  public static boolean contains(List<RecordRange> ranges, long record) {
    return ranges.stream()
        .anyMatch(range -> range.startIndex() <= record && record < range.endIndexExclusive());
  }

  public static long count(List<RecordRange> ranges) {
    return ranges.stream().mapToLong(RecordRange::length).sum();
  }
}
