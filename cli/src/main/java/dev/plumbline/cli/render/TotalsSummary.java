package dev.plumbline.cli.render;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.Tally;
import dev.plumbline.document.Node;
import dev.plumbline.history.Totals;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A run's totals, with the same words and fields wherever they are shown. */
public final class TotalsSummary {
  private TotalsSummary() {}

  public static Node json(Totals totals, Keep keep, Tally tally) {
    return Node.Mapping.EMPTY
        .with("filtered_rows", Node.of(tally.filteredRecords()))
        .with("filtered", KeepSummary.json(keep, tally))
        .with("requests", Node.of(totals.usage().requests()))
        .with("prompt_tokens", Node.of(totals.usage().promptTokens()))
        .with("output_tokens", Node.of(totals.usage().outputTokens()))
        .with("remade_rows", Node.of(totals.remadeRows()))
        .with("cut_answers", Node.of(totals.usage().cutAnswers()))
        .with("rejected_rows", Node.of(totals.rejectedRows()))
        .with("gpu_hours", Node.of(totals.gpuHours()))
        .with("complete", Node.of(totals.isComplete()))
        .with("columns", requireNonNull(Usage.SHAPE.write(totals.usage()).get("columns")))
        .with("remade", Node.of(totals.remade(), Account.Remade.SHAPE::write));
  }

  /** Empty if nothing has been spent. */
  public static Optional<String> line(Totals totals) {
    Usage usage = totals.usage();
    List<String> parts = new ArrayList<>();
    if (usage.requests() > 0 || usage.outputTokens() > 0) {
      parts.add(Columns.count(usage.requests(), "request"));
      parts.add(
          Columns.grouped(usage.promptTokens())
              + " tokens in and "
              + Columns.grouped(usage.outputTokens())
              + " out");
    }
    if (totals.gpuHours() > 0) {
      parts.add(Columns.rounded(totals.gpuHours()) + " GPU-hours");
    }
    if (totals.remadeRows() > 0) {
      parts.add("rows made again " + Columns.count(totals.remadeRows(), "time"));
    }
    if (totals.rejectedRows() > 0) {
      parts.add(Columns.count(totals.rejectedRows(), "record") + " rejected");
    }
    return Optional.of(
            String.join(", ", parts)
                + (totals.isComplete() ? "" : " (at least: some attempts kept no count)"))
        .filter(_ -> !parts.isEmpty());
  }
}
