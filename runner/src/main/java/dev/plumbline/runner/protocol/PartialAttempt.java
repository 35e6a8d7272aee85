package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.journal.Failure;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.CandidateOutputManifest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** An attempt that failed because some records are missing, but wrote the rows that it had. */
public record PartialAttempt(CandidateOutputManifest candidate, Failure failure) {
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
      if (failure.isPresent()) {
        run.records()
            .value(CandidateOutputManifest.FORMAT, folder.resolve(RunFolder.CANDIDATE))
            .ifPresent(candidate -> found.add(new PartialAttempt(candidate, failure.get())));
      }
    }
    found.sort(Comparator.comparingLong(each -> -each.candidate.actualRecords()));
    return found;
  }
}
