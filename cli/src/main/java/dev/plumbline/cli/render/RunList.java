package dev.plumbline.cli.render;

import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Node;
import dev.plumbline.preview.PreviewServers;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.runs.KeptServers;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.stages.StageProgress;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/** A workspace's runs, and the servers that its previews have kept. */
public record RunList(
    List<Row> rows, List<Staged> workflows, List<KeptServers> previews, Instant now) {
  /** A workflow. The runs of its stages are among the rows. */
  public record Staged(Path folder, Result<StageProgress> progress) {
    String state() {
      return progress
          .value()
          .map(known -> known.state().isOver() ? Words.of(known.state()) : "unfinished")
          .orElse("damaged");
    }

    List<String> runs() {
      return progress.value().stream()
          .flatMap(known -> known.runs().stream())
          .map(RunId::text)
          .toList();
    }
  }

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

  public String text() {
    return runs()
        + workflows.stream()
            .map(each ->
                "stages of "
                    + Runs.id(each.folder)
                    + ": "
                    + each.state()
                    + ", in "
                    + String.join(", ", each.runs())
                    + "\n")
            .collect(Collectors.joining())
        + previews.stream()
            .map(kept -> Words.printable(describe(kept)) + "\n")
            .collect(Collectors.joining());
  }

  private String describe(KeptServers kept) {
    PreviewServers servers = kept.servers();
    return "preview servers of `"
        + servers.name()
        + "`: "
        + Words.of(servers.state())
        + (kept.gpus() == 0 ? "" : ", " + Columns.count(kept.gpus(), "GPU"))
        + (servers.endsAt() == null || servers.endsAt().instant().isBefore(now)
            ? ""
            : ", ending in " + PreviewSummary.left(servers.endsAt(), now) + " if they stay idle");
  }

  private String runs() {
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
                            .map(status -> RunSummary.rowsOf(status, status.rows()))
                            .orElse("")))
                .toList());
  }

  public Node json() {
    return Node.Mapping.EMPTY
        .with(
            "previews",
            Node.of(
                previews,
                kept ->
                    Node.Mapping.EMPTY
                        .with("name", kept.servers().name())
                        .with("key", kept.servers().key().hex())
                        .with("folder", kept.folder().root().toString())
                        .with("state", Words.of(kept.servers().state()))
                        .with("gpus", Node.of(kept.gpus()))
                        .with(
                            "kept_until",
                            kept.servers().endsAt() == null
                                ? Node.Null.VALUE
                                : Timestamp.SHAPE.write(kept.servers().endsAt()))))
        .with(
            "workflows",
            Node.of(
                workflows,
                each ->
                    Node.Mapping.EMPTY
                        .with("run_id", Runs.id(each.folder))
                        .with("run_dir", each.folder.toString())
                        .with("state", each.state())
                        .with("runs", Node.of(each.runs(), Node::of))))
        .with(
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
