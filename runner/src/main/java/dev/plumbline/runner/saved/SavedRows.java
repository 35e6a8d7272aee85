package dev.plumbline.runner.saved;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.journal.Exhausted;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.RejectManifest;
import dev.plumbline.wire.Show;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The rows and rejects of a run in any state. It reads the records as they are, and verifies
 * nothing.
 */
public record SavedRows(Host host, Run run) {
  public Show.Rows rows(RowChoice choice) throws RunnerException {
    Builder builder = PlannedWork.of(run.plan(), run.builder()).builder();
    List<List<Segment>> shards =
        Parallel.map(run.plan().shards(), shard -> segments(new WorkFolders(run, shard), builder));
    return read(
        PythonWorker.of(host, run.plan()), shards.stream().flatMap(List::stream).toList(), choice);
  }

  /** The worker needs only pyarrow for this, and so takes a fraction of a second. */
  public static Show.Rows read(PythonWorker worker, List<Segment> segments, RowChoice choice)
      throws RunnerException {
    NavigableSet<Long> records = new TreeSet<>(choice.among(Segment.finished(segments)));
    List<Segment> needed =
        segments.stream()
            .filter(segment ->
                segment.isWhole()
                    && segment.records().stream()
                        .anyMatch(range ->
                            !records
                                .subSet(range.startIndex(), range.endIndexExclusive())
                                .isEmpty()))
            .toList();
    return needed.isEmpty()
        ? Show.Rows.NONE
        : worker
            .call(Show.COMMAND, new Show(needed, List.copyOf(records)))
            .orElseThrow(fault ->
                RunnerException.of(Code.ROWS_ABSENT, "{}", fault.message())
                    .help("{}", fault.help()));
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

  private List<Reject> rejects(WorkFolders shard) throws RunnerException {
    List<RelativePath> attempts = shard.attempts();
    if (attempts.isEmpty()) {
      return List.of();
    }
    RelativePath attempt = attempts.getFirst();
    return shard.hasWon()
        ? run.records()
            .value(RejectManifest.FORMAT, attempt.resolve(RejectManifest.FILE))
            .map(RejectManifest::rejects)
            .orElse(List.of())
        : run.records()
            .advisory(Exhausted.FORMAT, attempt.resolve(Exhausted.FILE))
            .map(Exhausted::records)
            .orElse(List.of());
  }

  private List<Segment> segments(WorkFolders shard, Builder builder) throws RunnerException {
    if (shard.hasWon()) {
      return List.of(
          VerifiedOutput.segment(
              run.records()
                  .require(
                      CandidateOutputManifest.FORMAT,
                      shard.attempts().getFirst().resolve(RunFolder.CANDIDATE))
                  .value(),
              Ranges.without(shard.shard().recordRange(), rejects(shard))));
    }
    List<Segment> segments = new ArrayList<>();
    for (RelativePath attempt : shard.attempts()) {
      segments.addAll(shard.work(attempt).segments(PythonWorker.of(host, run.plan())));
    }
    shard.reused().forEach(part -> segments.add(Segment.of(part, run.plan().folder(), builder)));
    return segments;
  }
}
