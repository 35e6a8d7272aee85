package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Map;
import java.util.TreeMap;

/**
 * How many records have become what, other than rejects.
 *
 * @param filtered by the name of the rule
 * @param notNeeded the records that a target of rows has made needless
 * @param surplus how many of those have passed all rules
 */
public record Tally(long rows, Map<String, Long> filtered, long notNeeded, long surplus) {
  public static final Tally NONE = new Tally(0, Map.of(), 0, 0);
  public static final Shape<Tally> SHAPE =
      Shapes.object(f ->
          new Tally(
              f.key("rows", Shapes.LONG_INDEX, Tally::rows).required(),
              f.key("filtered", Shapes.COUNTS_BY_NAME, Tally::filtered).required(),
              f.key("not_needed", Shapes.LONG_INDEX, Tally::notNeeded).required(),
              f.key("surplus", Shapes.LONG_INDEX, Tally::surplus).required()));

  public long filteredRecords() {
    return filtered.values().stream().mapToLong(Long::longValue).sum();
  }

  /** The records that have passed the rules or failed one. */
  public long judged() {
    return rows + surplus + filteredRecords();
  }

  public Tally plus(Tally more) {
    Map<String, Long> both = new TreeMap<>(filtered);
    more.filtered.forEach((rule, count) -> both.merge(rule, count, Long::sum));
    return new Tally(rows + more.rows, both, notNeeded + more.notNeeded, surplus + more.surplus);
  }
}
