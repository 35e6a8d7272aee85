package dev.plumbline.cli.render;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.service.Runs;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.List;

/** A workspace's runs. */
public final class RunList {
  private RunList() {}

  /** A run. It may be unreadable, or written by another tool. */
  public record Row(Path folder, Result<RunSnapshot> snapshot) {
    String state() {
      return snapshot
          .value()
          .map(known -> known.state().isOver() ? Words.of(known.state()) : "unfinished")
          .orElseGet(() ->
              snapshot.diagnostics().getFirst().code() == Code.RUN_FOREIGN ? "foreign" : "damaged");
    }
  }

  public static String text(List<Row> rows) {
    return rows.isEmpty()
        ? "no runs\n"
        : Columns.table(
            rows.stream()
                .map(row ->
                    List.of(
                        Runs.id(row.folder),
                        row.state(),
                        row.snapshot
                            .value()
                            .map(Status::of)
                            .map(status ->
                                Columns.grouped(status.rows())
                                    + " of "
                                    + Columns.count(status.records(), "row"))
                            .orElse("")))
                .toList());
  }

  public static Node json(List<Row> rows) {
    return Node.Mapping.EMPTY.with(
        "runs",
        Node.of(
            rows,
            row ->
                Node.Mapping.EMPTY
                    .with("run_id", Runs.id(row.folder))
                    .with("run_dir", row.folder.toString())
                    .with("state", row.state())));
  }
}
