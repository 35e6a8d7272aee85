package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * New numbers for some records. A record that is not listed has none.
 *
 * @param runs ascending by {@code from}
 */
public record Moves(List<Run> runs) {
  /**
   * As in {@code 0+50:0,50+50:70}: the first record and the count, and then the first new number.
   */
  public static final Shape<Moves> SHAPE =
      Format.of("moves of records, such as `0+50:20`", "")
          .where(text -> parse(text).isPresent())
          .as(text -> parse(text).orElseThrow(), Moves::text);

  /** Consecutive records that stay consecutive. */
  public record Run(long from, long length, long to) {
    private static final Pattern FORM =
        Pattern.compile("([0-9]{1,18})\\+([1-9][0-9]{0,17}):([0-9]{1,18})");
  }

  /** These records keep their numbers. */
  public static Moves staying(List<RecordRange> records) {
    return new Moves(
        records.stream()
            .map(range -> new Run(range.startIndex(), range.length(), range.startIndex()))
            .toList());
  }

  public boolean movesNone() {
    return runs.stream().allMatch(run -> run.from == run.to);
  }

  public List<RecordRange> targets() {
    return Ranges.union(runs.stream().map(run -> new RecordRange(run.to, run.to + run.length)));
  }

  /** These moves, and then those. */
  public Moves then(Moves next) {
    List<Run> both = new ArrayList<>();
    for (Run run : runs) {
      int found =
          Collections.binarySearch(
              next.runs,
              new Run(run.to, 0, 0),
              Comparator.comparingLong(each -> each.from + each.length));
      for (int i = found < 0 ? -found - 1 : found + 1;
          i < next.runs.size() && next.runs.get(i).from < run.to + run.length;
          i++) {
        Run other = next.runs.get(i);
        long start = Math.max(run.to, other.from);
        long end = Math.min(run.to + run.length, other.from + other.length);
        both.add(new Run(run.from + start - run.to, end - start, other.to + start - other.from));
      }
    }
    return new Moves(both);
  }

  private String text() {
    return runs.stream()
        .map(run -> run.from + "+" + run.length + ":" + run.to)
        .collect(Collectors.joining(","));
  }

  private static Optional<Moves> parse(String text) {
    List<Run> runs = new ArrayList<>();
    for (String item : text.isEmpty() ? new String[0] : text.split(",", -1)) {
      Matcher parts = Run.FORM.matcher(item);
      if (!parts.matches()
          || (!runs.isEmpty()
              && Long.parseLong(parts.group(1)) < runs.getLast().from + runs.getLast().length)) {
        return Optional.empty();
      }
      runs.add(
          new Run(
              Long.parseLong(parts.group(1)),
              Long.parseLong(parts.group(2)),
              Long.parseLong(parts.group(3))));
    }
    return Optional.of(new Moves(runs));
  }
}
