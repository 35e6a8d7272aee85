package dev.plumbline.reuse;

import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.document.Node;
import java.util.ArrayList;
import java.util.List;

/** Sets of records, each a list of ascending ranges that do not overlap. */
public final class Ranges {
  private Ranges() {}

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
    return minus(
        List.of(all),
        rejects.stream().map(each -> new RecordRange(each.record(), each.record() + 1)).toList());
  }

  /** As the worker takes them: pairs of a start and an excluded end. */
  public static Node write(List<RecordRange> ranges) {
    return Node.of(
        ranges,
        range ->
            Node.of(
                List.of(range.startIndex(), range.endIndexExclusive()),
                end -> Node.of((long) end)));
  }
}
