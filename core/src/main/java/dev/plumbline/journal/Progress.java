package dev.plumbline.journal;

import dev.plumbline.contracts.Tally;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import java.util.Map;

/**
 * {@code progress.json}: an attempt's progress since it started to generate.
 *
 * @param kept the number of rows reused from earlier attempts, which {@code rows} includes
 * @param tokens the number of tokens that the models have generated for this attempt
 * @param isStalled whether no row has come for so long that the rate so far says nothing of the
 *     time left
 * @param hasNewColumns whether it has saved columns of unfinished records that no earlier attempt
 *     had
 * @param filtered the shard's records that each rule has removed, in this attempt or before
 */
public record Progress(
    Timestamp startedAt,
    Timestamp updatedAt,
    long kept,
    long rows,
    long tokens,
    boolean isStalled,
    boolean hasNewColumns,
    Map<String, Long> filtered) {
  public static final RecordFormat<Progress> FORMAT =
      RecordFormat.of("progress", Progress::declare);

  public long filteredRecords() {
    return new Tally(rows, filtered, 0, 0).filteredRecords();
  }

  public boolean hasAdvanced() {
    return rows > kept;
  }

  /**
   * Whether an attempt that has ended for this cause has progressed. Without a row, it has not
   * shown that the run can succeed.
   */
  public boolean counts(Failure.Cause cause) {
    return hasAdvanced() || (hasNewColumns && cause.cutsShort());
  }

  public double rowsPerSecond() {
    return (rows - kept) / seconds();
  }

  public double seconds() {
    return Math.max(0.001, updatedAt.secondsSince(startedAt));
  }

  private static Progress declare(Fields<Progress> f) {
    return new Progress(
        f.key("started_at", Timestamp.SHAPE, Progress::startedAt).required(),
        f.key("updated_at", Timestamp.SHAPE, Progress::updatedAt).required(),
        f.key("kept", Shapes.LONG_INDEX, Progress::kept).required(),
        f.key("rows", Shapes.LONG_INDEX, Progress::rows).required(),
        f.key("tokens", Shapes.LONG_INDEX, Progress::tokens).required(),
        f.key("stalled", Shapes.BOOLEAN, Progress::isStalled).omitIf(false),
        f.key("new_columns", Shapes.BOOLEAN, Progress::hasNewColumns).omitIf(false),
        f.key("filtered", Shapes.COUNTS_BY_NAME, Progress::filtered).omitIf(Map.of()));
  }
}
