package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.journal.Failure;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.RejectManifest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * An attempt that wrote the rows that it had, though they were not enough: it has failed on some
 * records, or its shard is being topped up.
 *
 * @param missing the records that it has not settled
 */
public record PartialAttempt(
    CandidateOutputManifest candidate, List<RecordRange> missing, String reason) {
  /** The short attempts of a shard up to {@code lastOrdinal}, with the most rows first. */
  public static List<PartialAttempt> allOf(Run run, ShardId shard, int lastOrdinal)
      throws RunnerException {
    List<PartialAttempt> found = new ArrayList<>();
    for (int ordinal = lastOrdinal; ordinal > 0; ordinal--) {
      RelativePath folder = RunFolder.of(shard, ordinal);
      Optional<Failure> failure =
          run.records()
              .value(Failure.FORMAT, folder.resolve(Verdicts.FAILURE))
              .filter(each -> !each.missing().isEmpty());
      if (failure.isEmpty() && !run.plan().hasTarget()) {
        continue;
      }
      CandidateOutputManifest candidate =
          run.records()
              .value(CandidateOutputManifest.FORMAT, folder.resolve(RunFolder.CANDIDATE))
              .orElse(null);
      if (candidate != null && failure.isPresent()) {
        found.add(new PartialAttempt(candidate, failure.get().missing(), failure.get().message()));
      } else if (candidate != null
          && candidate.outcome() == CandidateOutputManifest.Outcome.COMPLETE) {
        List<Reject> rejects =
            run.records()
                .value(RejectManifest.FORMAT, folder.resolve(RejectManifest.FILE))
                .map(RejectManifest::rejects)
                .orElse(List.of());
        found.add(new PartialAttempt(candidate, Ranges.of(rejects), "rejected"));
      }
    }
    found.sort(Comparator.comparingLong(each -> -each.candidate.actualRecords()));
    return found;
  }
}
