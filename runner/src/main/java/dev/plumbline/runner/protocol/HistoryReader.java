package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.history.History;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Claim;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.ShardState;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.RecordFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Reads the timeline of each attempt from any run's folder. Skips unreadable records, which the
 * audit reports.
 */
public final class HistoryReader {
  private final ResolvedPlan plan;
  private final Records records;
  private final Map<Integer, List<AttemptHistory>> cacheOfWonShards = new ConcurrentHashMap<>();

  public HistoryReader(ResolvedPlan plan, Records records) {
    this.plan = plan;
    this.records = records;
  }

  public History read() throws RunnerException {
    return read(IntStream.range(0, plan.shards().size()).boxed().toList());
  }

  /** Reads only the attempts that may have started. Most shards of a large run have none. */
  public History read(RunSnapshot snapshot) throws RunnerException {
    return read(
        IntStream.range(0, plan.shards().size())
            .filter(shard ->
                snapshot.journalSummary().ordinal(shard)
                    > (snapshot.shardStates().get(shard) == ShardState.QUEUED ? 1 : 0))
            .boxed()
            .toList());
  }

  private History read(List<Integer> shards) throws RunnerException {
    return new History(
        plan,
        records.store().map(shards, this::cachedAttempts).stream().flatMap(List::stream).toList());
  }

  /** Nothing changes in a shard once an attempt has succeeded, unless a top-up may follow. */
  private List<AttemptHistory> cachedAttempts(int shard) {
    List<AttemptHistory> known = cacheOfWonShards.get(shard);
    List<AttemptHistory> attempts = known != null ? known : readAttempts(plan.shards().get(shard));
    if (!plan.hasTarget()
        && !attempts.isEmpty()
        && attempts.getLast().state() == AttemptManifest.State.SUCCEEDED) {
      cacheOfWonShards.put(shard, attempts);
    }
    return attempts;
  }

  private List<AttemptHistory> readAttempts(PlannedShard shard) {
    return LongStream.iterate(
            1,
            ordinal -> records.store().exists(RunFolder.of(shard.shardId(), ordinal)),
            ordinal -> ordinal + 1)
        .mapToObj(ordinal -> RunFolder.of(shard.shardId(), ordinal))
        .flatMap(folder ->
            find(AttemptManifest.FORMAT, folder, RunFolder.VERDICT)
                .or(() -> find(AttemptManifest.FORMAT, folder, RunFolder.ATTEMPT))
                .map(attempt -> readAttempt(shard, folder, attempt))
                .stream())
        .toList();
  }

  private AttemptHistory readAttempt(
      PlannedShard shard, RelativePath folder, AttemptManifest attempt) {
    Progress progress = find(Progress.FORMAT, folder, Attempt.PROGRESS).orElse(null);
    Account account = find(Account.FORMAT, folder, Account.FILE).orElse(null);
    Timestamp ended =
        progress == null
            ? attempt.updatedAt()
            : attempt.updatedAt().notBefore(progress.updatedAt());
    // DDS writes no claim.
    Timestamp started =
        find(Claim.FORMAT, folder, Attempt.CLAIM)
            .map(Claim::at)
            .or(() ->
                find(AttemptReadiness.FORMAT, folder, RunFolder.READINESS)
                    .map(AttemptReadiness::startedAt))
            .orElse(null);
    return new AttemptHistory(
        shard.shardIndex(),
        attempt.attemptOrdinal(),
        attempt.state(),
        attempt.createdAt(),
        started,
        account == null ? ended : ended.notBefore(account.updatedAt()),
        progress,
        attempt.state() == AttemptManifest.State.FAILED
            ? find(Failure.FORMAT, folder, Verdicts.FAILURE).orElse(null)
            : null,
        account,
        attempt.state() == AttemptManifest.State.SUCCEEDED
                && !records
                    .store()
                    .exists(RunFolder.of(shard.shardId(), attempt.attemptOrdinal() + 1))
            ? RunnerException.catching("", () -> ShardReader.rejected(plan, records, folder))
                .value()
                .orElse(0L)
            : 0);
  }

  private <T> Optional<T> find(RecordFormat<T> format, RelativePath folder, String name) {
    return records.advisory(format, folder.resolve(name));
  }
}
