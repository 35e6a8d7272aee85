package dev.plumbline.runner.saved;

import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.wire.Show;
import dev.plumbline.wire.Summarise;
import java.util.Optional;

/**
 * What a run's rows are like, for its report: those of the dataset once that is merged as Parquet,
 * and else those saved so far.
 */
public record DataOverview(
    Summarise.Reply summary, boolean isDataset, Show.Rows kept, SavedRows.FilteredRows filtered) {
  private static final RowChoice TO_READ = new RowChoice.Sample(5);

  public static DataOverview of(Host host, Run run, Optional<CollectionResult> result)
      throws RunnerException {
    SavedRows.Contents saved = new SavedRows(host, run).contents();
    Optional<SavedRows.Contents> dataset = result.flatMap(new SavedRows(host, run)::dataset);
    SavedRows.Contents rows = dataset.orElse(saved);
    return new DataOverview(
        rows.summary(),
        dataset.isPresent(),
        rows.rows(TO_READ, null),
        saved.filtered(TO_READ, null));
  }
}
