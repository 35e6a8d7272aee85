package dev.plumbline.contracts;

import dev.plumbline.document.Node;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.RandomAccess;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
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

  /** As in {@code 0-4,7,9-12}, since a filter may leave millions of ranges. */
  public static final Shape<List<RecordRange>> TEXT =
      Format.of("ascending record numbers, such as `0-4,7`", "")
          .where(text -> parse(text).isPresent())
          .as(text -> parse(text).orElseThrow(), Ranges::text);

  /** A list of objects, or text. Each is written again in the form in which it was read. */
  public static final Shape<List<RecordRange>> LIST_OR_TEXT =
      Shapes.either(
          node -> node instanceof Node.Text,
          Variant.of(AsText.class, TEXT.as(AsText::new, ranges -> ranges)),
          Variant.of(anyList(), Shapes.list(RecordRange.SHAPE)));

  private static final int LONGEST_LIST = 16;
  private static final Pattern ITEM = Pattern.compile("([0-9]{1,18})(?:-([0-9]{1,18}))?");

  private static final class AsText extends AbstractList<RecordRange> implements RandomAccess {
    private final List<RecordRange> ranges;

    AsText(List<RecordRange> ranges) {
      this.ranges = ranges;
    }

    @Override
    public RecordRange get(int index) {
      return ranges.get(index);
    }

    @Override
    public int size() {
      return ranges.size();
    }
  }

  private Ranges() {}

  @SuppressWarnings("unchecked") // Only the writer tests for it, on a list of ranges.
  private static Class<List<RecordRange>> anyList() {
    return (Class<List<RecordRange>>) (Class<?>) List.class;
  }

  /** The same ranges, which {@link #LIST_OR_TEXT} writes as text if they are many. */
  public static List<RecordRange> compact(List<RecordRange> ranges) {
    return ranges.size() > LONGEST_LIST ? new AsText(ranges) : ranges;
  }

  private static String text(List<RecordRange> ranges) {
    return ranges.stream()
        .map(range ->
            range.startIndex() + (range.length() == 1 ? "" : "-" + (range.endIndexExclusive() - 1)))
        .collect(Collectors.joining(","));
  }

  private static Optional<List<RecordRange>> parse(String text) {
    List<RecordRange> ranges = new ArrayList<>();
    for (String item : text.isEmpty() ? new String[0] : text.split(",", -1)) {
      Matcher ends = ITEM.matcher(item);
      if (!ends.matches()) {
        return Optional.empty();
      }
      long first = Long.parseLong(ends.group(1));
      long last = ends.group(2) == null ? first : Long.parseLong(ends.group(2));
      if (last < first || (!ranges.isEmpty() && first <= ranges.getLast().endIndexExclusive())) {
        return Optional.empty();
      }
      ranges.add(new RecordRange(first, last + 1));
    }
    return Optional.of(ranges);
  }

  public static List<RecordRange> unionOf(Stream<List<RecordRange>> sets) {
    return union(sets.flatMap(List::stream));
  }

  public static List<RecordRange> common(List<RecordRange> one, List<RecordRange> other) {
    return minus(one, minus(one, other));
  }

  /** Takes time in proportion to the result, and not to all the ranges. */
  public static List<RecordRange> within(List<RecordRange> ranges, RecordRange bounds) {
    List<RecordRange> inside = new ArrayList<>();
    for (int i = firstEndingAfter(ranges, bounds.startIndex());
        i < ranges.size() && ranges.get(i).startIndex() < bounds.endIndexExclusive();
        i++) {
      inside.add(
          new RecordRange(
              Math.max(ranges.get(i).startIndex(), bounds.startIndex()),
              Math.min(ranges.get(i).endIndexExclusive(), bounds.endIndexExclusive())));
    }
    return inside;
  }

  private static int firstEndingAfter(List<RecordRange> ranges, long record) {
    int found =
        Collections.binarySearch(
            ranges,
            new RecordRange(record, record),
            Comparator.comparingLong(RecordRange::endIndexExclusive));
    return found < 0 ? -found - 1 : found + 1;
  }

  /** The records after the first {@code count}, of ranges that may be in any order. */
  public static List<RecordRange> after(List<RecordRange> sequence, long count) {
    List<RecordRange> rest = new ArrayList<>();
    long left = count;
    for (RecordRange range : sequence) {
      if (left < range.length()) {
        rest.add(new RecordRange(range.startIndex() + left, range.endIndexExclusive()));
      }
      left = Math.max(0, left - range.length());
    }
    return union(rest.stream());
  }

  public static LongStream records(List<RecordRange> ranges) {
    return ranges.stream()
        .flatMapToLong(range -> LongStream.range(range.startIndex(), range.endIndexExclusive()));
  }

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
    int at = firstEndingAfter(ranges, record);
    return at < ranges.size() && ranges.get(at).startIndex() <= record;
  }

  public static long count(List<RecordRange> ranges) {
    return ranges.stream().mapToLong(RecordRange::length).sum();
  }
}
