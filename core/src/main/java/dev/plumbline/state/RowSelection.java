package dev.plumbline.state;

import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.document.Limits;
import dev.plumbline.shape.Fields;
import java.util.List;
import java.util.stream.Stream;

/**
 * A merge's {@code selection.json}: the winners' rows that are not in the dataset.
 *
 * @param surplus those beyond {@code keep.rows}
 */
public record RowSelection(RunId runId, Filtered duplicates, List<RecordRange> surplus) {
  public static final String FILE = "selection.json";
  public static final RecordFormat<RowSelection> FORMAT =
      new RecordFormat<>("selection", Limits.PLAN, RowSelection::declare, (_, _) -> {});

  public static RelativePath fileOf(Identifier merge) {
    return new RelativePath(RunFolder.MERGES + "/" + merge + "/" + FILE);
  }

  public List<RecordRange> removed() {
    return Ranges.unionOf(Stream.of(duplicates.records(), surplus));
  }

  private static RowSelection declare(Fields<RowSelection> f) {
    return new RowSelection(
        f.key("run_id", RunId.SHAPE, RowSelection::runId).required(),
        f.key("duplicates", Filtered.SHAPE, RowSelection::duplicates).required(),
        f.key("surplus", Ranges.TEXT, RowSelection::surplus).required());
  }
}
