package dev.plumbline.runner.merge;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Limits;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.reconcile.JournalSummary;
import dev.plumbline.runner.protocol.Completion;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.saved.VerifiedOutput;
import dev.plumbline.runner.saved.WorkFolders;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CollectionPlan;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.CollectionStatus;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RejectManifest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes a run's dataset. Several processes may do so at once: each writes its own folder, and only
 * one rename succeeds.
 */
public record Merger(Host host, Run run) {
  private static final String RESULT = DatasetFiles.RESULT;

  /** If the dataset already exists, only completes the merge's records. */
  public Completion.Ending merge(JournalSummary journal) throws RunnerException {
    MergeRecords records = new MergeRecords(run);
    if (!isWhole()) {
      boolean isRepair = ownResult().isPresent() || hasLostItsResult(records);
      if (!isRepair) {
        Parts.requireFree(destination());
      }
      Completion completion =
          new Completion(
              run,
              journal,
              winners ->
                  new Finisher(host, run).texts(winners.stream().map(VerifiedOutput::of).toList()));
      Optional<Completion.Ending> shortfall = completion.shortfall();
      if (shortfall.isPresent()) {
        return shortfall.get();
      }
      DatasetFiles files = new DatasetFiles(host, run, completion.publish());
      if (files.rows() == 0) {
        throw RunnerException.of(
                Code.MERGE_REFUSED, "every record was rejected, so there is no dataset")
            .help("each attempt's `{}` has the causes", RejectManifest.FILE);
      }
      Recorded<CollectionPlan> plan = records.begin(files.dataset().run(), files.parts());
      try {
        write(files, plan, isRepair);
      } catch (RunnerException exception) {
        Folders.discard(staging(plan));
        if (!isWhole()) {
          records.end(plan, null);
          throw exception;
        }
      }
    }
    Recorded<CollectionResult> result = ownResult().orElseThrow();
    for (Recorded<CollectionPlan> plan : records.all()) {
      boolean isTheOne = plan.value().collectionId().equals(result.value().collectionId());
      records.end(
          plan,
          isTheOne
              ? new ArtifactReference(
                  run.plan().destination().root().resolve(RESULT), result.digest())
              : null);
      Folders.discard(staging(plan));
    }
    discardWork();
    CollectionResult.Kept kept = result.value().kept();
    return Completion.Ending.merged(kept == null ? null : kept.tally());
  }

  /** With a target, the jobs have left their work for a top-up. */
  private void discardWork() throws RunnerException {
    for (PlannedShard planned :
        run.plan().hasTarget() ? run.plan().shards() : List.<PlannedShard>of()) {
      WorkFolders shard = new WorkFolders(run, planned);
      shard.attempts().forEach(attempt -> Folders.discard(shard.work(attempt).root()));
    }
  }

  /** Whether the destination has this run's dataset, with each file at its size. */
  public boolean isPublished() throws RunnerException {
    Optional<Recorded<CollectionResult>> result = ownResult();
    return result.isPresent() && arePresent(result.get().value().allFiles());
  }

  /** Also looks for each attachment, which may take minutes. */
  public boolean isWhole() throws RunnerException {
    return isPublished() && arePresent(attachmentsIn(destination()));
  }

  private boolean arePresent(List<DataFile> files) throws RunnerException {
    Path folder = destination();
    for (DataFile file : files) {
      if (Reads.size(folder.resolve(file.relativePath().text())) != file.byteSize()) {
        return false;
      }
    }
    return true;
  }

  private List<DataFile> attachmentsIn(Path folder) {
    return Sources.readRegular(host, folder.resolve(AttachmentList.FILE), Limits.PLAN)
        .then(AttachmentList.FORMAT::read)
        .value()
        .map(list -> list.value().files())
        .orElse(List.of());
  }

  private void write(DatasetFiles files, Recorded<CollectionPlan> plan, boolean isRepair)
      throws RunnerException {
    Path staging = staging(plan);
    try {
      // The dataset gets the same permissions as the user's other files.
      CollectionResult result = files.write(plan, Folders.make(staging));
      if (isRepair) {
        repair(result, staging);
      } else {
        Parts.publish(staging, destination());
      }
    } catch (IOException failure) {
      throw Parts.unwritable(destination(), failure);
    }
  }

  /**
   * Adds the files that the dataset has lost. It replaces only the record of the merge, and files
   * that are still as an earlier merge wrote them: another release may write other bytes.
   */
  private void repair(CollectionResult result, Path staging) throws IOException, RunnerException {
    Set<Sha256> earlier =
        Stream.concat(
                ownResult().stream().flatMap(each -> each.value().allFiles().stream()),
                attachmentsIn(destination()).stream())
            .map(DataFile::sha256)
            .collect(Collectors.toSet());
    Set<Path> outdated = new HashSet<>();
    for (DataFile file :
        Stream.concat(result.allFiles().stream(), attachmentsIn(staging).stream()).toList()) {
      Path present = destination().resolve(file.relativePath().text());
      Sha256 digest =
          Reads.isMissing(present) ? file.sha256() : ResultCache.hash(present, Code.MERGE_REFUSED);
      if (digest.equals(file.sha256())) {
        continue;
      }
      if (!earlier.contains(digest)) {
        throw RunnerException.of(
                Code.MERGE_REFUSED,
                "`{}` has changed since the merge, and a merge replaces nothing",
                present)
            .help("move it away, and merge again");
      }
      outdated.add(present);
    }
    for (Path file : Folders.walk(staging)) {
      Path target = destination().resolve(staging.relativize(file));
      if (Reads.isRegularFile(file)
          && !file.endsWith(RESULT)
          && (Reads.isMissing(target) || outdated.contains(target))) {
        AtomicFile.moveIntoPlace(file, target);
      }
    }
    AtomicFile.moveIntoPlace(staging.resolve(RESULT), destination().resolve(RESULT));
  }

  /** Whether this run was merged before, and the record of that is gone from the folder. */
  private boolean hasLostItsResult(MergeRecords records) throws RunnerException {
    return Reads.isDirectory(destination())
        && Reads.isMissing(destination().resolve(RESULT))
        && records.hasSucceeded();
  }

  /** The result at the destination, if one of this run's own merges wrote it. */
  public Optional<Recorded<CollectionResult>> ownResult() throws RunnerException {
    Optional<Recorded<CollectionResult>> result =
        Sources.readRegular(host, destination().resolve(RESULT), Limits.FILE)
            .then(CollectionResult.FORMAT::read)
            .value();
    List<Sha256> own = new MergeRecords(run).all().stream().map(Recorded::digest).toList();
    return result.filter(each -> own.contains(each.value().collectionPlanSha256()));
  }

  private Path destination() {
    return Parts.real(Path.of(run.plan().destination().root().text()));
  }

  private Path staging(Recorded<CollectionPlan> plan) {
    return destination().resolveSibling(CollectionStatus.stagingOf(plan.digest()));
  }
}
