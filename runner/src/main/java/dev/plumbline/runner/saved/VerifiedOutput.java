package dev.plumbline.runner.saved;

import dev.plumbline.audit.Proofs;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.runner.protocol.PartialAttempt;
import dev.plumbline.saved.AttachmentKind;
import dev.plumbline.saved.Segment;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.DataFile;
import dev.plumbline.text.Characters;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The verified rows and attachments that one attempt has written.
 *
 * @param order the record of each row. The shard's other records are rejected or missing
 */
public record VerifiedOutput(
    PlannedShard shard,
    CandidateOutputManifest candidate,
    AttachmentList attachments,
    List<RecordRange> order) {
  public static VerifiedOutput of(ResolvedPlan plan, VerifiedWinner winner) {
    PlannedShard shard = plan.shard(winner.candidate().key().shardId()).orElseThrow();
    return new VerifiedOutput(
        shard,
        winner.candidate(),
        winner.attachments(),
        Ranges.without(shard.recordRange(), winner.rejects()));
  }

  /** An attempt whose last records kept failing has still written the others. */
  public static Result<VerifiedOutput> of(
      PlannedShard shard, PartialAttempt attempt, Proofs proofs) {
    List<RecordRange> order =
        Ranges.minus(List.of(shard.recordRange()), attempt.failure().missing());
    return proofs
        .files(attempt.candidate())
        .and(
            proofs.attachments(attempt.candidate()),
            (candidate, attachments) -> new VerifiedOutput(shard, candidate, attachments, order));
  }

  /** The attachments that belong in a dataset. */
  public List<RelativePath> delivered() {
    return attachments.files().stream()
        .map(DataFile::relativePath)
        .filter(name -> !name.text().equals(AttachmentKind.OUTLINES))
        .toList();
  }

  static Segment segment(CandidateOutputManifest candidate, List<RecordRange> order) {
    return Segment.ofOutput(
        candidate.files().stream().map(file -> in(candidate.datasetPath(), file)).toList(), order);
  }

  /** Its files, in the form in which a plan stores what it reuses. */
  Reuse.Saved saved() {
    Map<String, ArtifactReference> beside = new TreeMap<>(Characters.CODE_POINT_ORDER);
    attachments
        .files()
        .forEach(
            file -> beside.put(file.relativePath().text(), in(candidate.attachmentFolder(), file)));
    return new Reuse.Saved(
        segment(candidate, order).files(),
        new Reuse.ShardOutput(
            order, candidate.datasetSchemaDigest(), attachments.pendingProcessors()),
        beside);
  }

  private static ArtifactReference in(AbsolutePath folder, DataFile file) {
    return new ArtifactReference(folder.resolve(file.relativePath().text()), file.sha256());
  }
}
