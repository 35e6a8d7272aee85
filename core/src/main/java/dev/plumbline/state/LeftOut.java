package dev.plumbline.state;

import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Limits;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * {@code left-out.json}: the records of a shard that {@code keep} has left without a row.
 *
 * @param duplicates rows that are like earlier rows of the shard, and so do not count for its
 *     target. The merge removes them
 */
public record LeftOut(
    AttemptKey key, List<Group> groups, List<RecordRange> notNeeded, Filtered duplicates) {
  public static final String FILE = "left-out.json";

  /** Where the values of filtered records are, among a shard's attachments. */
  public static final String FOLDER = "plumb-filtered/";

  public static final RecordFormat<LeftOut> FORMAT =
      new RecordFormat<>("list of left-out records", Limits.PLAN, LeftOut::declare, (_, _) -> {});

  /**
   * Records that one rule has stopped after the same columns.
   *
   * @param file the attachment that has their values
   */
  public record Group(
      String rule, List<RecordRange> records, List<String> columns, RelativePath file) {
    public static final Shape<Group> SHAPE =
        Shapes.object(f ->
            new Group(
                f.key("rule", Format.WORD, Group::rule).required(),
                f.key("records", Ranges.TEXT, Group::records).required(),
                f.key("columns", Shapes.STRINGS, Group::columns).required(),
                f.key("file", RelativePath.SHAPE, Group::file).required()));
  }

  /** What a candidate says of this record: its digest, and how many records it lists. */
  public record Summary(long filtered, long notNeeded, Sha256 sha256) {
    static final Shape<Summary> SHAPE =
        Shapes.object(f ->
            new Summary(
                f.key("filtered", Shapes.LONG_INDEX, Summary::filtered).required(),
                f.key("not_needed", Shapes.LONG_INDEX, Summary::notNeeded).required(),
                f.key("sha256", Sha256.SHAPE, Summary::sha256).required()));
  }

  public Filtered filtered() {
    return Filtered.union(groups.stream().map(group -> Filtered.of(group.rule, group.records)));
  }

  /** A record that is in two groups counts twice. */
  public long filteredRecords() {
    return groups.stream().mapToLong(group -> Ranges.count(group.records)).sum();
  }

  private static LeftOut declare(Fields<LeftOut> f) {
    return new LeftOut(
        AttemptKey.declare(f, LeftOut::key),
        f.key("filtered", Shapes.list(Group.SHAPE), LeftOut::groups).required(),
        f.key("not_needed", Ranges.TEXT, LeftOut::notNeeded).required(),
        f.key("duplicates", Filtered.SHAPE, LeftOut::duplicates).required());
  }
}
