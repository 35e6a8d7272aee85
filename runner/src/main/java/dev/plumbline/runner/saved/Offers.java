package dev.plumbline.runner.saved;

import static java.util.Objects.requireNonNull;

import dev.plumbline.audit.Proofs;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.journal.Exhausted;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Builder;
import dev.plumbline.reuse.Offer;
import dev.plumbline.runner.locking.PinnedFiles;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.protocol.PartialAttempt;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.store.DiskView;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.AttachmentKind;
import dev.plumbline.saved.Segment;
import dev.plumbline.text.Characters;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Verifies and pins the rows of a run that has ended.
 *
 * @param worker need not have the run's own Python, which may be gone
 */
public record Offers(PythonWorker worker, Run run, Builder builder) {
  /** A shard in which every record that it needs was tried. It has no offer if they all failed. */
  public record Tried(List<Offer> offers, List<Reject> failed) {}

  /** The records below {@code end}, with the most trustworthy source of each first. */
  public List<Offer> below(long end) throws RunnerException {
    RunnerException.valueOrThrow(proofs().shards());
    List<WorkFolders> shards =
        run.plan().shards().stream()
            .filter(shard -> shard.recordRange().startIndex() < end)
            .map(shard -> new WorkFolders(run, shard))
            .toList();
    List<WorkFolders> unfinished = shards.stream().filter(shard -> !shard.hasWon()).toList();
    List<Offer> offers = new ArrayList<>();
    Parallel.map(shards, this::output)
        .forEach(output -> output.map(this::of).ifPresent(offers::addAll));
    Parallel.map(unfinished, this::batches).forEach(offers::addAll);
    offers.addAll(inherited(unfinished));
    return offers;
  }

  /**
   * Empty unless the shard has won, or an attempt has ended with a row or a failure for each
   * record.
   */
  public Optional<Tried> tried(PlannedShard planned) throws RunnerException {
    WorkFolders shard = new WorkFolders(run, planned);
    if (shard.hasResult()) {
      VerifiedWinner winner = winner(shard);
      return Optional.of(new Tried(of(VerifiedOutput.of(winner)), winner.rejects()));
    }
    Optional<VerifiedOutput> output = output(shard);
    List<Offer> offers = output.map(this::of).orElse(List.of());
    List<RecordRange> settled =
        Ranges.unionOf(
            Stream.concat(
                offers.stream().map(Offer::records),
                output.stream().map(each -> each.account().notNeeded())));
    for (RelativePath attempt : shard.attempts()) {
      List<Reject> failed =
          run.records()
              .value(Exhausted.FORMAT, attempt.resolve(Exhausted.FILE))
              .map(Exhausted::records)
              .orElse(List.of());
      if (Ranges.without(planned.recordRange(), failed).equals(settled)) {
        return Optional.of(new Tried(offers, failed));
      }
    }
    return Optional.empty();
  }

  /**
   * The digests are cached, since copying the files needs them again. A job then hashes the copies
   * in any case.
   */
  private Proofs proofs() {
    String root = run.plan().folder().root().text();
    return new Proofs(
        new DiskView(Path.of(root), root, new ResultCache(worker.host())), run.stored());
  }

  private VerifiedWinner winner(WorkFolders shard) throws RunnerException {
    return RunnerException.valueOrThrow(proofs().winner(shard.shard().shardId(), null));
  }

  /** The winner's, or else that of the attempt with the most rows. */
  private Optional<VerifiedOutput> output(WorkFolders shard) throws RunnerException {
    if (shard.hasResult()) {
      return Optional.of(VerifiedOutput.of(winner(shard)));
    }
    List<PartialAttempt> attempts =
        PartialAttempt.allOf(run, shard.shard().shardId(), shard.attempts().size());
    return attempts.isEmpty()
        ? Optional.empty()
        : Optional.of(
            RunnerException.valueOrThrow(
                VerifiedOutput.of(shard.shard(), attempts.getFirst(), proofs())));
  }

  private List<Offer> of(VerifiedOutput output) {
    boolean listsNoAttachments =
        new WorkFolders(run, output.shard())
            .listsNoAttachments(
                RunFolder.of(output.shard().shardId(), output.candidate().attemptOrdinal()));
    Offer rows =
        new Offer.Rows(
            output.account().rows(),
            output.saved(),
            listsNoAttachments ? Offer.Lack.ALL_ATTACHMENTS : Offer.Lack.NOTHING);
    return Stream.concat(
            Stream.of(rows).filter(_ -> !rows.records().isEmpty()),
            output.filteredValues().stream())
        .toList();
  }

  private List<Offer> batches(WorkFolders shard) throws RunnerException {
    List<Offer> offers = new ArrayList<>();
    List<Segment> newestFirst = new ArrayList<>();
    Map<String, ArtifactReference> images = new TreeMap<>(Characters.CODE_POINT_ORDER);
    boolean lacksFiles = false;
    for (RelativePath attempt : shard.attempts()) {
      List<Segment> segments = shard.work(attempt).intactSegments(worker, _ -> {});
      if (!segments.isEmpty()) {
        Offer.Rows rows = of(shard, attempt, segments.stream().filter(Segment::isWhole).toList());
        offers.add(rows);
        newestFirst.addAll(segments.reversed());
        images.putAll(rows.saved().attachments());
        lacksFiles |= rows.lack() != Offer.Lack.NOTHING;
      }
    }
    offers.addAll(lacksFiles ? List.of() : values(Segment.unfinished(newestFirst), images));
    return offers;
  }

  /**
   * One offer for each set of columns and rule. Its files are newest first, since the first that
   * has a record counts.
   */
  private static List<Offer> values(
      List<Segment> unfinished, Map<String, ArtifactReference> images) {
    List<Offer> offers = new ArrayList<>();
    unfinished.stream()
        .collect(
            Collectors.groupingBy(
                segment -> Arrays.asList(segment.columns(), segment.rule()),
                LinkedHashMap::new,
                Collectors.toList()))
        .forEach((_, alike) ->
            offers.add(
                new Offer.Values(
                    Ranges.union(alike.stream().flatMap(segment -> segment.records().stream())),
                    new Reuse.Saved(filesOf(alike), null, images, null),
                    requireNonNull(alike.getFirst().columns()),
                    alike.getFirst().rule())));
    return offers;
  }

  private static List<ArtifactReference> filesOf(List<Segment> segments) {
    return segments.stream().flatMap(segment -> segment.files().stream()).toList();
  }

  private Offer.Rows of(WorkFolders shard, RelativePath attempt, List<Segment> segments)
      throws RunnerException {
    Map<String, ArtifactReference> images = new TreeMap<>(Characters.CODE_POINT_ORDER);
    Offer.Lack lack = Offer.Lack.NOTHING;
    for (Map.Entry<String, Path> file : shard.work(attempt).otherFiles().entrySet()) {
      if (AttachmentKind.of(file.getKey(), builder) == AttachmentKind.IMAGE) {
        images.put(file.getKey(), pinned(file.getValue()));
      } else {
        lack = Offer.Lack.LOOSE_FILES;
      }
    }
    return new Offer.Rows(
        Segment.finished(segments),
        new Reuse.Saved(filesOf(segments), null, images, null),
        shard.listsNoAttachments(attempt) ? Offer.Lack.ALL_ATTACHMENTS : lack);
  }

  private ArtifactReference pinned(Path file) throws RunnerException {
    return new ArtifactReference(
        new AbsolutePath(file.toString()),
        new ResultCache(worker.host()).digest(file, Code.FILE_DIGEST));
  }

  /** What the run has itself reused for the shards that it has not finished. */
  private List<Offer> inherited(List<WorkFolders> shards) throws RunnerException {
    List<Offer> offers = new ArrayList<>();
    for (Reuse.Part part :
        shards.stream().flatMap(shard -> shard.reused().stream()).distinct().toList()) {
      Reuse.Saved copies = part.saved().copiedTo(run.plan().folder());
      PinnedFiles.intact(copies.files(), new ResultCache(worker.host()));
      offers.add(
          part.isWhole()
              ? new Offer.Rows(part.records(), copies, Offer.Lack.NOTHING)
              : new Offer.Values(part.records(), copies, part.columns(), part.rule()));
    }
    return offers;
  }
}
