package dev.plumbline.runner.saved;

import dev.plumbline.audit.Proofs;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.journal.Exhausted;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.reuse.AttachmentKind;
import dev.plumbline.reuse.Offer;
import dev.plumbline.reuse.PartRequest;
import dev.plumbline.reuse.Ranges;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.protocol.PartialAttempt;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.store.DiskView;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.DataFile;
import dev.plumbline.text.Characters;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Verifies and pins the rows of a run that has ended.
 *
 * @param python reads the batches. The run's own may be gone
 */
public record Offers(Host host, Run run, Builder builder, AbsolutePath python) {
  /** The records below {@code end}, with the most trustworthy source of each first. */
  public List<Offer> below(long end) throws RunnerException {
    RunnerException.valueOrThrow(proofs().shards());
    List<PlannedShard> shards =
        run.plan().shards().stream()
            .filter(shard -> shard.recordRange().startIndex() < end)
            .toList();
    List<PlannedShard> unfinished =
        shards.stream()
            .filter(shard ->
                !run.store().exists(RunFolder.of(shard.shardId()).resolve(RunFolder.WINNER)))
            .toList();
    Set<PlannedShard> isUnfinished = Set.copyOf(unfinished);
    List<Offer> offers = new ArrayList<>();
    Parallel.map(
            shards, shard -> isUnfinished.contains(shard) ? partial(shard) : List.of(winner(shard)))
        .forEach(offers::addAll);
    offers.addAll(batches(unfinished));
    offers.addAll(inherited(unfinished));
    return offers;
  }

  /** A shard in which every record was tried. It has no rows if they all failed. */
  public record Tried(Optional<Offer> rows, List<Reject> failed) {}

  /**
   * Empty unless the shard has won, or an attempt has ended with a row or a failure for each
   * record.
   */
  public Optional<Tried> tried(PlannedShard shard) throws RunnerException {
    if (run.store().exists(RunFolder.of(shard.shardId()).resolve(RunFolder.WINNER))) {
      VerifiedWinner winner = RunnerException.valueOrThrow(proofs().winner(shard.shardId(), null));
      return Optional.of(
          new Tried(
              Optional.of(of(shard, winner)).filter(rows -> !rows.records().isEmpty()),
              winner.rejects()));
    }
    Optional<Offer> rows = partial(shard).stream().findFirst();
    List<RecordRange> made = rows.map(Offer::records).orElse(List.of());
    for (RelativePath attempt : new WorkFolders(run, shard).attempts()) {
      List<Reject> failed =
          run.records()
              .value(Exhausted.FORMAT, attempt.resolve(Exhausted.FILE))
              .map(Exhausted::records)
              .orElse(List.of());
      if (Ranges.without(shard.recordRange(), failed).equals(made)) {
        return Optional.of(new Tried(rows, failed));
      }
    }
    return Optional.empty();
  }

  /**
   * The files are about to be copied, which needs their digests again. A job then hashes the copies
   * in any case.
   */
  private Proofs proofs() {
    String root = run.plan().folder().root().text();
    return new Proofs(new DiskView(Path.of(root), root, new ResultCache(host)), run.stored());
  }

  private Offer winner(PlannedShard shard) throws RunnerException {
    return of(shard, RunnerException.valueOrThrow(proofs().winner(shard.shardId(), null)));
  }

  private Offer of(PlannedShard shard, VerifiedWinner winner) {
    return of(
        shard,
        winner.candidate(),
        winner.attachments(),
        Ranges.without(shard.recordRange(), winner.rejects()));
  }

  /** An attempt whose last records kept failing has still written the others. */
  private List<Offer> partial(PlannedShard shard) throws RunnerException {
    List<PartialAttempt> attempts =
        PartialAttempt.allOf(run, shard.shardId(), new WorkFolders(run, shard).attempts().size());
    if (attempts.isEmpty()) {
      return List.of();
    }
    PartialAttempt best = attempts.getFirst();
    return List.of(
        of(
            shard,
            RunnerException.valueOrThrow(proofs().files(best.candidate())),
            RunnerException.valueOrThrow(proofs().attachments(best.candidate())),
            Ranges.minus(List.of(shard.recordRange()), best.failure().missing())));
  }

  private Offer of(
      PlannedShard shard,
      CandidateOutputManifest candidate,
      AttachmentList attachments,
      List<RecordRange> order) {
    Map<String, ArtifactReference> beside = new TreeMap<>(Characters.CODE_POINT_ORDER);
    attachments
        .files()
        .forEach(
            file -> beside.put(file.relativePath().text(), in(candidate.attachmentFolder(), file)));
    boolean isOld =
        new WorkFolders(run, shard)
            .isOfFirstRelease(RunFolder.of(shard.shardId(), candidate.attemptOrdinal()));
    return new Offer.Rows(
        order,
        new Reuse.Saved(
            candidate.files().stream().map(file -> in(candidate.datasetPath(), file)).toList(),
            new Reuse.ShardOutput(
                order, candidate.datasetSchemaDigest(), attachments.pendingProcessors()),
            beside),
        isOld ? Offer.Lack.ALL_ATTACHMENTS : Offer.Lack.NOTHING);
  }

  private static ArtifactReference in(AbsolutePath folder, DataFile file) {
    return new ArtifactReference(folder.resolve(file.relativePath().text()), file.sha256());
  }

  /** A batch that cannot be read is left out, as it is when a shard resumes. */
  private List<Offer> batches(List<PlannedShard> shards) throws RunnerException {
    record Found(WorkFolders work, RelativePath attempt, RowReader.Shard files) {}
    List<Found> found = new ArrayList<>();
    for (PlannedShard shard : shards) {
      WorkFolders work = new WorkFolders(run, shard);
      for (RelativePath attempt : work.attempts()) {
        List<AbsolutePath> files = work.batches(attempt);
        if (!files.isEmpty()) {
          found.add(
              new Found(
                  work,
                  attempt,
                  new RowReader.Shard(
                      shard.recordRange(),
                      List.of(PartRequest.of(List.of(shard.recordRange()), files, null)))));
        }
      }
    }
    List<Node> surveys =
        new RowReader(host, python).survey(found.stream().map(Found::files).toList());
    List<Offer> offers = new ArrayList<>();
    for (int i = 0; i < found.size(); i++) {
      if (!Json.items(surveys.get(i).get("files")).isEmpty()) {
        offers.add(ofBatches(found.get(i).work, found.get(i).attempt, surveys.get(i)));
      }
    }
    return offers;
  }

  private Offer ofBatches(WorkFolders work, RelativePath attempt, Node survey)
      throws RunnerException {
    Map<String, ArtifactReference> images = new TreeMap<>(Characters.CODE_POINT_ORDER);
    Offer.Lack lack = Offer.Lack.NOTHING;
    for (Map.Entry<String, Path> file : work.otherFiles(attempt).entrySet()) {
      if (AttachmentKind.of(file.getKey(), builder) == AttachmentKind.IMAGE) {
        images.put(file.getKey(), pinned(file.getValue().toString()));
      } else {
        lack = Offer.Lack.LOOSE_FILES;
      }
    }
    return new Offer.Rows(
        Json.ranges(survey.get("records")),
        new Reuse.Saved(
            Parallel.map(Json.strings(survey.get("files")), this::pinned), null, images),
        work.isOfFirstRelease(attempt) ? Offer.Lack.ALL_ATTACHMENTS : lack);
  }

  private ArtifactReference pinned(String file) throws RunnerException {
    return new ArtifactReference(
        new AbsolutePath(file), new ResultCache(host).digest(Path.of(file), Code.FILE_DIGEST));
  }

  /** What the run has itself reused for the shards that it has not finished. */
  private List<Offer> inherited(List<PlannedShard> shards) throws RunnerException {
    List<Offer> offers = new ArrayList<>();
    for (Reuse.Part part :
        Stream.ofNullable(run.plan().reuse())
            .flatMap(reuse ->
                shards.stream().flatMap(shard -> reuse.partsIn(shard.recordRange()).stream()))
            .distinct()
            .toList()) {
      Reuse.Saved copies = part.saved().copiedTo(run.plan().folder());
      PinnedFiles.intact(copies.files(), new ResultCache(host));
      offers.add(
          part.isWhole()
              ? new Offer.Rows(part.records(), copies, Offer.Lack.NOTHING)
              : new Offer.Values(part.records(), copies, part.columns()));
    }
    return offers;
  }
}
