package dev.plumbline.runner.audit;

import dev.plumbline.audit.AuditReport;
import dev.plumbline.audit.RunAudit;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.runner.store.DiskView;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.Remedy;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Audits a run folder, many shards and files at a time. It writes nothing. */
public final class Auditor {
  private final Host host;
  private final Path named;
  private final DiskView view;
  private final AtomicInteger shardsDone = new AtomicInteger();
  private volatile int shards;

  public Auditor(Host host, Path runFolder) {
    this.host = host;
    this.named = runFolder;
    this.view = new DiskView(host.resolve(runFolder), runFolder.toString());
  }

  /** How far the audit has come. */
  public record Progress(int shardsDone, int shards, long bytesHashed) {}

  /** Safe to call from any thread. */
  public Progress progress() {
    return new Progress(shardsDone.get(), shards, view.bytesHashed());
  }

  /**
   * Fails only if the path is not a readable run folder. Damage inside a run is listed in the
   * report.
   */
  public Result<AuditReport> audit(RunAudit.Depth depth) {
    Path folder = host.resolve(named);
    if (!Reads.isDirectory(folder)) {
      String reason = Reads.exists(folder) ? "it is not a folder" : "it does not exist";
      return Result.refused(
          Diagnostic.about(
              named.toString(),
              Code.UNREADABLE,
              "the run cannot be read: " + reason,
              "give a run's folder: `runs/RUN_ID` in the workspace"));
    }
    if (!Reads.isExecutable(folder)) {
      return Result.refused(
          Diagnostic.about(
              named.toString(),
              Code.UNREADABLE,
              "the run cannot be read: " + Remedy.DENIED,
              "run this as the run's owner, or ask for a copy"));
    }
    if (Reads.exists(folder.resolve(CollectionResult.FILE))
        && Reads.isMissing(folder.resolve(RunFolder.RUN))) {
      return Result.refused(
          Diagnostic.about(
              named.toString(),
              Code.LAYOUT,
              "this is a merged dataset, and not a run's folder",
              "give the run's id, which is in `"
                  + CollectionResult.FILE
                  + "`; its dataset is then checked too"));
    }
    if (Stream.of(RunFolder.RUN, RunFolder.PLAN, RunFolder.SHARDS)
        .allMatch(name -> Reads.isMissing(folder.resolve(name), LinkOption.NOFOLLOW_LINKS))) {
      return Result.refused(
          Diagnostic.about(
              named.toString(),
              Code.LAYOUT,
              "this is not a run's folder: it has no `run.json`, no plan and no shards",
              "give a run's folder: `runs/RUN_ID` in the workspace"));
    }
    RunAudit audit = RunAudit.start(view, depth);
    shards = audit.shards().size();
    return Result.of(
        audit.finish(
            audit.shards().parallelStream()
                .map(audit::audit)
                .peek(_ -> shardsDone.incrementAndGet())
                .toList()));
  }
}
