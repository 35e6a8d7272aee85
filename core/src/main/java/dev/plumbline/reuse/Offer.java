package dev.plumbline.reuse;

import dev.plumbline.contracts.Moves;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.plan.Reuse;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows that an earlier run has, before it is decided what to take of them. */
public sealed interface Offer {
  List<RecordRange> records();

  Reuse.Saved saved();

  /** The same offer, for a run that has these records under other numbers. */
  default Offer moved(Moves moves) {
    Reuse.Saved files = saved();
    Moves own = Moves.staying(records()).then(moves);
    Moves fromFiles = files.moves() == null ? own : files.moves().then(own);
    Reuse.Saved renumbered =
        new Reuse.Saved(
            files.rows(),
            files.output(),
            files.attachments(),
            fromFiles.movesNone() ? null : fromFiles);
    List<RecordRange> records = own.targets();
    return switch (this) {
      case Rows rows -> new Rows(records, renumbered, rows.lack);
      case Values values -> new Values(records, renumbered, values.columns, values.rule);
    };
  }

  /** Rows that the run's builder has finished. */
  record Rows(List<RecordRange> records, Reuse.Saved saved, Lack lack) implements Offer {}

  /**
   * Values of records that the run has not finished. It has saved them, or has itself reused them.
   *
   * @param rule the rule of that run which has filtered them, or null
   */
  record Values(
      List<RecordRange> records, Reuse.Saved saved, List<String> columns, @Nullable String rule)
      implements Offer {}

  /** What was made together with some rows, and is not among their files. */
  enum Lack {
    NOTHING,
    /**
     * Plugins have written files in a shard that did not finish, so it is not known which of them
     * count.
     */
    LOOSE_FILES,
    /**
     * The earliest builds of release 0.1.0 listed only the rows, and stored some values with other
     * types.
     */
    ALL_ATTACHMENTS
  }
}
