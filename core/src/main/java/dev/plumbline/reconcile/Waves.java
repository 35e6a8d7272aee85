package dev.plumbline.reconcile;

import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Outcome;
import java.util.List;
import java.util.Optional;

/** Chooses the next array, within the site's limits and the plan's {@code max_concurrent}. */
final class Waves {
  /** No more tasks, however scattered, fit in one argument of {@code sbatch}. */
  private static final int LARGEST = 10_000;

  private Waves() {}

  static Optional<Decision.Submit> next(RunSnapshot snapshot, Capacity capacity) {
    JournalSummary journalSummary = snapshot.journalSummary();
    List<Integer> waiting = snapshot.shardsThatAre(ShardState.WAITING);
    Outcome last =
        journalSummary.recent().isEmpty() ? null : journalSummary.recent().getLast().outcome();
    if (waiting.isEmpty() || journalSummary.refusal().isPresent()) {
      return Optional.empty();
    }
    int first =
        waiting.stream()
            .filter(shard -> journalSummary.ordinal(shard) == 0)
            .findFirst()
            .orElse(waiting.getFirst());
    boolean isRetry = journalSummary.ordinal(first) > 0;
    List<Integer> alike =
        waiting.stream()
            .filter(shard ->
                shard / capacity.arraySize() == first / capacity.arraySize()
                    && (journalSummary.ordinal(shard) > 0) == isRetry)
            .limit(LARGEST)
            .toList();

    int live = snapshot.liveTasks().size();
    long room =
        capacity.places()
            - (snapshot.seen().queued()
                - Math.min(
                    snapshot.watchers().size(),
                    capacity.queues() ? Capacity.FOR_WATCHERS : Integer.MAX_VALUE));
    int size = Math.clamp(room, 0, alike.size());
    // Many small arrays would each start their wait in the queue anew.
    boolean isTooSmall =
        capacity.queues() && live > 0 && size < alike.size() && size < capacity.places() / 2;
    Integer most = capacity.queues() ? snapshot.plan().arrayTasks().maxConcurrent() : null;
    boolean mustFollow = most != null && live > 0 && live + size > most;
    // Retries come one by one, and would each follow the last. They wait until they can go
    // together.
    if (size == 0 || isTooSmall || (mustFollow && isRetry)) {
      return Optional.empty();
    }
    // The limit may be lower than the lock knows, or shared with other people.
    int dared = Math.max(1, size >> Math.min(journalSummary.setbacks(), Integer.SIZE - 1));
    return Optional.of(
        new Decision.Submit(
            alike.stream()
                .limit(dared)
                .map(shard -> new Decision.Try(shard, journalSummary.ordinal(shard) + 1))
                .toList(),
            most,
            mustFollow ? snapshot.liveArrays() : List.of(),
            last != null && last.kind() == Outcome.Kind.REFUSED
                ? List.of()
                : RetryPolicy.nodesToAvoid(snapshot)));
  }
}
