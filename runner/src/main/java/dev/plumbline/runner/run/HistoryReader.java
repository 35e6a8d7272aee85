package dev.plumbline.runner.run;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.history.History;
import dev.plumbline.history.Stint;
import dev.plumbline.journal.Claim;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.store.Records;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.RecordFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Reads when each attempt did what, from any run's folder. What cannot be read is left to the
 * audit.
 */
public record HistoryReader(ResolvedPlan plan, Records records) {
  public History read() throws Obstacle {
    return new History(
        plan,
        records.store().map(plan.shards(), this::stints).stream().flatMap(List::stream).toList());
  }

  private List<Stint> stints(PlannedShard shard) {
    return LongStream.iterate(
            1,
            ordinal -> records.store().exists(RunFolder.of(shard.shardId(), ordinal)),
            ordinal -> ordinal + 1)
        .mapToObj(ordinal -> RunFolder.of(shard.shardId(), ordinal))
        .flatMap(folder ->
            find(AttemptManifest.FORMAT, folder, RunFolder.VERDICT)
                .or(() -> find(AttemptManifest.FORMAT, folder, RunFolder.ATTEMPT))
                .map(attempt -> stint(shard, folder, attempt))
                .stream())
        .toList();
  }

  private Stint stint(PlannedShard shard, RelativePath folder, AttemptManifest attempt) {
    Progress progress = find(Progress.FORMAT, folder, Attempt.PROGRESS).orElse(null);
    // DDS writes no claim.
    Timestamp started =
        find(Claim.FORMAT, folder, Attempt.CLAIM)
            .map(Claim::at)
            .or(() ->
                find(AttemptReadiness.FORMAT, folder, RunFolder.READINESS)
                    .map(AttemptReadiness::startedAt))
            .orElse(null);
    return new Stint(
        shard.shardIndex(),
        attempt.attemptOrdinal(),
        attempt.state(),
        attempt.createdAt(),
        started,
        progress == null
            ? attempt.updatedAt()
            : attempt.updatedAt().notBefore(progress.updatedAt()),
        progress,
        attempt.state() == AttemptManifest.State.FAILED
            ? find(Failure.FORMAT, folder, Verdicts.FAILURE).orElse(null)
            : null);
  }

  private <T> Optional<T> find(RecordFormat<T> format, RelativePath folder, String name) {
    return Obstacle.result("", () -> records.value(format, folder.resolve(name)))
        .value()
        .flatMap(found -> found);
  }
}
