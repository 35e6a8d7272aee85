package dev.plumbline.cli.render;

import static dev.plumbline.cli.render.Columns.count;
import static dev.plumbline.cli.render.Columns.grouped;

import dev.plumbline.audit.AuditReport;
import dev.plumbline.audit.RunAudit;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.runner.audit.Auditor;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The result of an audit, including what was and was not checked. */
public final class AuditSummary {
  private AuditSummary() {}

  public static String progress(Auditor.Progress progress) {
    return "verified "
        + grouped(progress.shardsDone())
        + " of "
        + count(progress.shards(), "shard")
        + ", "
        + grouped(progress.bytesHashed() >> 20)
        + " MiB of data";
  }

  public static String text(AuditReport report, RunAudit.Depth depth) {
    String run = report.runId() == null ? "the run" : report.runId().text();
    String tally =
        report.parts().isEmpty() ? "" : " (" + DiagnosticText.tally(report.diagnostics()) + ")";
    List<String> lines =
        new ArrayList<>(List.of(run + (report.holds() ? " holds" : " is damaged") + tally));
    if (report.runId() == null) {
      lines.add(
          "without a readable plan, records were checked only by themselves, and no data was read");
    } else {
      lines.add(
          grouped(report.validWinners())
              + " of "
              + count(report.shards(), "shard")
              + " won"
              + (report.holds() ? "" : " and undamaged")
              + (report.merged() ? "; merged" : "; not merged"));
      if (report.diagnostics().stream().anyMatch(each -> each.code() == Code.MERGE_OUTPUT)) {
        lines.add("damage in the merged dataset");
      }
    }
    if (!report.damagedShards().isEmpty()) {
      lines.add("damage in " + Words.and(report.damagedShards()));
    }
    if (depth == RunAudit.Depth.RECORDS) {
      lines.add("skipped the data files: `--records-only` is given");
    }
    report
        .outside()
        .forEach(path ->
            lines.add(
                Words.fill(
                    "skipped the merged dataset in {}: it lies outside this copy of the run's folder",
                    path)));
    return String.join("\n", lines) + "\n";
  }

  public static Node json(AuditReport report, Path folder, RunAudit.Depth depth) {
    return Node.Mapping.EMPTY
        .with("run_id", report.runId() == null ? Node.Null.VALUE : Node.of(report.runId().text()))
        .with("run_dir", folder.toString())
        .with("holds", Node.of(report.holds()))
        .with("shard_count", Node.of(report.shards()))
        .with("winners", Node.of(report.validWinners()))
        .with("damaged_shards", Node.of(report.damagedShards(), shard -> Node.of(shard.text())))
        .with("merged", Node.of(report.merged()))
        .with("data_checked", Node.of(depth == RunAudit.Depth.DATA && report.runId() != null))
        .with("skipped_paths", Node.of(report.outside(), path -> Node.of(path.text())));
  }
}
