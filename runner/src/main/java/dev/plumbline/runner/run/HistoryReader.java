package dev.plumbline.runner.run;

import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.history.History;
import dev.plumbline.history.Stint;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Claim;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.Progress;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reconcile.Situation;
import dev.plumbline.reconcile.Standing;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.store.Records;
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
 * Reads when each attempt did what, from any run's folder. What cannot be read is left to the
 * audit.
 */
public final class HistoryReader {
  private final ResolvedPlan plan;
  private final Records records;
  private final Map<Integer, List<Stint>> ofWonShards = new ConcurrentHashMap<>();

  public HistoryReader(ResolvedPlan plan, Records records) {
    this.plan = plan;
    this.records = records;
  }

  public History read() throws Obstacle {
    return read(IntStream.range(0, plan.shards().size()).boxed().toList());
  }

  /** Only the attempts that can have started. Most shards of a large run have none. */
  public History read(Situation situation) throws Obstacle {
    return read(
        IntStream.range(0, plan.shards().size())
            .filter(shard ->
                situation.ledger().ordinal(shard)
                    > (situation.standings().get(shard) == Standing.QUEUED ? 1 : 0))
            .boxed()
            .toList());
  }

  private History read(List<Integer> shards) throws Obstacle {
    return new History(
        plan,
        records.store().map(shards, this::remembered).stream().flatMap(List::stream).toList());
  }

  /** Nothing changes in a shard once an attempt has succeeded. */
  private List<Stint> remembered(int shard) {
    List<Stint> known = ofWonShards.get(shard);
    List<Stint> stints = known != null ? known : stints(plan.shards().get(shard));
    if (!stints.isEmpty() && stints.getLast().state() == AttemptManifest.State.SUCCEEDED) {
      ofWonShards.put(shard, stints);
    }
    return stints;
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
    return new Stint(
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
            ? Obstacle.result("", () -> ShardReader.rejected(plan, records, folder))
                .value()
                .orElse(0L)
            : 0);
  }

  private <T> Optional<T> find(RecordFormat<T> format, RelativePath folder, String name) {
    return Obstacle.result("", () -> records.value(format, folder.resolve(name)))
        .value()
        .flatMap(found -> found);
  }
}
