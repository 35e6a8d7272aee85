package dev.plumbline.runner.saved;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Filtered;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.joins.ShardAccount;
import dev.plumbline.journal.Exhausted;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.CollectionResult;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.RejectManifest;
import dev.plumbline.state.RowSelection;
import dev.plumbline.wire.SelectRows;
import dev.plumbline.wire.Show;
import dev.plumbline.wire.Summarise;
import dev.plumbline.wire.WorkerCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows, filtered records and rejects of a run in any state. It reads the records as they are,
 * and verifies nothing.
 */
public record SavedRows(Host host, Run run) {
  /** Some filtered records with the values that they have, and all that are filtered. */
  public record FilteredRows(Show.Rows shown, Filtered all) {}

  /** What the run has saved so far. */
  public record Contents(
      PythonWorker worker, List<Segment> segments, Filtered duplicates, List<RecordRange> surplus) {
    /** Only records that meet {@code condition} are chosen, if there is one. */
    public Show.Rows rows(RowChoice choice, @Nullable String condition) throws RunnerException {
      return show(choose(choice, rows(), condition));
    }

    public Summarise.Reply summary() throws RunnerException {
      return ask(
          Summarise.COMMAND,
          new Summarise(segments.stream().filter(Segment::isWhole).toList(), rows()));
    }

    private List<RecordRange> rows() {
      return Ranges.minus(
          Segment.finished(segments), Ranges.unionOf(Stream.of(duplicates.records(), surplus)));
    }

    private List<Long> choose(
        RowChoice choice, List<RecordRange> records, @Nullable String condition)
        throws RunnerException {
      return choice.among(
          condition == null || choice.among(records).isEmpty()
              ? records
              : ask(
                      SelectRows.COMMAND,
                      new SelectRows(
                          segments,
                          records,
                          condition,
                          choice instanceof RowChoice.First(int count) ? count : null))
                  .records());
    }

    private <Q, R> R ask(WorkerCommand<Q, R> command, Q request) throws RunnerException {
      return worker
          .follow(command, request, _ -> {})
          .orElseThrow(fault ->
              RunnerException.of(Code.ROWS_ABSENT, "{}", fault.message()).help("{}", fault.help()));
    }

    public FilteredRows filtered(RowChoice choice, @Nullable String condition)
        throws RunnerException {
      Filtered all = Filtered.union(Stream.of(Segment.filtered(segments), duplicates));
      return new FilteredRows(show(choose(choice, all.records(), condition)), all);
    }

    /** The worker needs only pyarrow for this, and so takes a fraction of a second. */
    private Show.Rows show(List<Long> records) throws RunnerException {
      List<Segment> needed =
          segments.stream()
              .filter(segment ->
                  records.stream().anyMatch(record -> Ranges.contains(segment.records(), record)))
              .toList();
      return needed.isEmpty() ? Show.Rows.NONE : ask(Show.COMMAND, new Show(needed, records));
    }
  }

  /**
   * The rows of a merged dataset, numbered by their positions. Empty unless it has rows in Parquet.
   */
  public Optional<Contents> dataset(CollectionResult result) {
    if (result.actualRecords() == 0 || !result.dataFiles().getFirst().isParquet()) {
      return Optional.empty();
    }
    AbsolutePath folder = run.plan().destination().root();
    List<ArtifactReference> files =
        result.dataFiles().stream()
            .map(file ->
                new ArtifactReference(folder.resolve(file.relativePath().text()), file.sha256()))
            .toList();
    return Optional.of(
        new Contents(
            worker(),
            List.of(Segment.ofOutput(files, List.of(new RecordRange(0, result.actualRecords())))),
            Filtered.NONE,
            List.of()));
  }

  public Contents contents() throws RunnerException {
    Builder builder = PlannedWork.of(run.plan(), run.builder()).builder();
    List<Contents> shards =
        Parallel.map(run.plan().shards(), shard -> contents(new WorkFolders(run, shard), builder));
    Optional<RowSelection> merged = selection();
    return new Contents(
        worker(),
        shards.stream().flatMap(shard -> shard.segments.stream()).toList(),
        merged
            .map(RowSelection::duplicates)
            .orElseGet(() -> Filtered.union(shards.stream().map(Contents::duplicates))),
        merged.map(RowSelection::surplus).orElse(List.of()));
  }

  /** Every merge that has got so far makes the same. */
  private Optional<RowSelection> selection() throws RunnerException {
    RelativePath merges = new RelativePath(RunFolder.MERGES);
    return run.plan().keep().keepsAll() || !run.store().exists(merges)
        ? Optional.empty()
        : run.records().list(merges).reversed().stream()
            .flatMap(name ->
                run
                    .records()
                    .advisory(RowSelection.FORMAT, merges.resolve(name).resolve(RowSelection.FILE))
                    .stream())
            .findFirst();
  }

  /**
   * Those of the winners, and the records that the other shards' latest attempts have given up so
   * far.
   */
  public List<Reject> rejects() throws RunnerException {
    return Parallel.map(run.plan().shards(), shard -> rejects(new WorkFolders(run, shard))).stream()
        .flatMap(List::stream)
        .toList();
  }

  /** Those of the winners alone. */
  public List<Reject> allowedRejects() throws RunnerException {
    return Parallel.map(
            run.plan().shards().stream()
                .map(shard -> new WorkFolders(run, shard))
                .filter(WorkFolders::hasWon)
                .toList(),
            this::rejects)
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<Reject> rejects(WorkFolders shard) throws RunnerException {
    List<RelativePath> attempts = shard.attempts();
    if (attempts.isEmpty()) {
      return List.of();
    }
    RelativePath attempt = attempts.getFirst();
    return shard.hasResult()
        ? run.records()
            .value(RejectManifest.FORMAT, attempt.resolve(RejectManifest.FILE))
            .map(RejectManifest::rejects)
            .orElse(List.of())
        : run.records()
            .advisory(Exhausted.FORMAT, attempt.resolve(Exhausted.FILE))
            .map(Exhausted::records)
            .orElse(List.of());
  }

  private Contents contents(WorkFolders shard, Builder builder) throws RunnerException {
    if (shard.hasResult()) {
      RelativePath attempt = shard.attempts().getFirst();
      LeftOut leftOut =
          run.records().value(LeftOut.FORMAT, attempt.resolve(LeftOut.FILE)).orElse(null);
      ShardAccount account = ShardAccount.of(shard.shard(), Ranges.of(rejects(shard)), leftOut);
      VerifiedOutput output =
          new VerifiedOutput(
              account,
              run.records()
                  .require(CandidateOutputManifest.FORMAT, attempt.resolve(RunFolder.CANDIDATE))
                  .value(),
              leftOut == null
                  ? AttachmentList.NONE
                  : run.records()
                      .value(AttachmentList.FORMAT, attempt.resolve(AttachmentList.FILE))
                      .orElse(AttachmentList.NONE),
              VerifiedOutput.groupsOf(leftOut));
      return new Contents(worker(), output.segments(builder), account.duplicates(), List.of());
    }
    List<Segment> newestFirst = new ArrayList<>();
    for (RelativePath attempt : shard.attempts()) {
      newestFirst.addAll(shard.work(attempt).segments(worker()).reversed());
    }
    shard.reused().forEach(part -> newestFirst.add(Segment.of(part, run.plan().folder(), builder)));
    return new Contents(worker(), Segment.settled(newestFirst), Filtered.NONE, List.of());
  }

  private PythonWorker worker() {
    return PythonWorker.of(host, run.plan());
  }
}
