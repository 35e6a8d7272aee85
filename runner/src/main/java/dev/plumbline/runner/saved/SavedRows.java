package dev.plumbline.runner.saved;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Exhausted;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reuse.PartRequest;
import dev.plumbline.reuse.Ranges;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.RejectManifest;
import java.util.ArrayList;
import java.util.List;

/**
 * The rows and rejects of a run in any state. It reads the records as they are, and verifies
 * nothing.
 */
public record SavedRows(Host host, Run run) {
  public RowReader.Rows rows(RowReader.Choice choice) throws RunnerException {
    List<RowReader.Shard> shards =
        Parallel.map(
            run.plan().shards(), shard -> new RowReader.Shard(shard.recordRange(), parts(shard)));
    return new RowReader(host, run.plan().client().runtime().pythonExecutable())
        .read(shards, choice);
  }

  /**
   * Those of the winners, and the records that the other shards' latest attempts have given up so
   * far.
   */
  public List<Reject> rejects() throws RunnerException {
    return Parallel.map(run.plan().shards(), this::rejects).stream().flatMap(List::stream).toList();
  }

  private List<Reject> rejects(PlannedShard shard) throws RunnerException {
    List<RelativePath> attempts = new WorkFolders(run, shard).attempts();
    if (attempts.isEmpty()) {
      return List.of();
    }
    RelativePath attempt = attempts.getFirst();
    return hasWon(shard)
        ? run.records()
            .value(RejectManifest.FORMAT, attempt.resolve(RejectManifest.FILE))
            .map(RejectManifest::rejects)
            .orElse(List.of())
        : run.records()
            .advisory(Exhausted.FORMAT, attempt.resolve(Exhausted.FILE))
            .map(Exhausted::records)
            .orElse(List.of());
  }

  private List<Node.Mapping> parts(PlannedShard shard) throws RunnerException {
    WorkFolders work = new WorkFolders(run, shard);
    List<RecordRange> all = List.of(shard.recordRange());
    if (hasWon(shard)) {
      CandidateOutputManifest candidate =
          run.records()
              .require(
                  CandidateOutputManifest.FORMAT,
                  work.attempts().getFirst().resolve(RunFolder.CANDIDATE))
              .value();
      List<RecordRange> order = Ranges.without(shard.recordRange(), rejects(shard));
      return List.of(PartRequest.of(order, candidate.filePaths(), order));
    }
    List<Node.Mapping> parts = new ArrayList<>();
    for (RelativePath attempt : work.attempts()) {
      parts.add(PartRequest.of(all, work.batches(attempt), null));
    }
    Reuse reuse = run.plan().reuse();
    for (Reuse.Part part :
        reuse == null ? List.<Reuse.Part>of() : reuse.partsIn(shard.recordRange())) {
      Reuse.Saved copies = part.saved().copiedTo(run.plan().folder());
      if (part.isWhole()) {
        parts.add(
            PartRequest.of(
                part.records(),
                copies.rows().stream().map(ArtifactReference::path).toList(),
                copies.output() == null ? null : copies.output().order()));
      }
    }
    return parts;
  }

  private boolean hasWon(PlannedShard shard) {
    return run.store().exists(RunFolder.of(shard.shardId()).resolve(RunFolder.WINNER));
  }
}
