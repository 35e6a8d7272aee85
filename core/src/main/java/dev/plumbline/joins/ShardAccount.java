package dev.plumbline.joins;

import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Tally;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.RowSelection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has become of the records of one shard, other than its rejects.
 *
 * @param rows the record of each row in the shard's files
 * @param duplicates see {@link LeftOut#duplicates}
 */
public record ShardAccount(
    PlannedShard shard,
    List<RecordRange> rows,
    Filtered filtered,
    List<RecordRange> notNeeded,
    Filtered duplicates) {
  /** {@code absent} are the records that are rejected, or that a partial result lacks. */
  public static ShardAccount of(
      PlannedShard shard, List<RecordRange> absent, @Nullable LeftOut leftOut) {
    Filtered filtered = leftOut == null ? Filtered.NONE : leftOut.filtered();
    List<RecordRange> notNeeded = leftOut == null ? List.of() : leftOut.notNeeded();
    return new ShardAccount(
        shard,
        Ranges.minus(
            List.of(shard.recordRange()),
            Ranges.unionOf(Stream.of(absent, filtered.records(), notNeeded))),
        filtered,
        notNeeded,
        leftOut == null ? Filtered.NONE : leftOut.duplicates());
  }

  /** The rows that count for the shard's target. */
  public long distinctRows() {
    return Ranges.count(rows) - Ranges.count(duplicates.records());
  }

  /** The records of a run whose merge has made this selection. */
  public static Tally tally(List<ShardAccount> shards, RowSelection selection) {
    return shards.stream()
        .map(shard ->
            new Tally(
                Ranges.count(shard.rows),
                shard.filtered.counts(),
                Ranges.count(shard.notNeeded),
                0))
        .reduce(
            new Tally(
                -Ranges.count(selection.removed()),
                selection.duplicates().counts(),
                Ranges.count(selection.surplus()),
                Ranges.count(selection.surplus())),
            Tally::plus);
  }
}
