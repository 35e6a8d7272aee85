package dev.plumbline.reconcile;

import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Outcome;
import java.util.List;
import java.util.Optional;

/** Chooses the next array, within the site's limits and the plan's {@code max_concurrent}. */
final class Waves {
  /**
   * The maximum number of tasks that always fit in one {@code sbatch} argument, even if their
   * indexes are not consecutive.
   */
  private static final int MAX_ARRAY_TASKS = 10_000;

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
    List<Integer> eligible =
        waiting.stream()
            .filter(shard ->
                shard / capacity.arraySize() == first / capacity.arraySize()
                    && (journalSummary.ordinal(shard) > 0) == isRetry)
            .limit(MAX_ARRAY_TASKS)
            .toList();

    int live = snapshot.liveTasks().size();
    long room =
        capacity.places()
            - (snapshot.seen().queued()
                - Math.min(
                    snapshot.watchers().size(),
                    capacity.queues() ? Capacity.FOR_WATCHERS : Integer.MAX_VALUE));
    int size = Math.clamp(room, 0, eligible.size());
    // Avoid many small arrays, because each new array waits in the queue from the start.
    boolean isTooSmall =
        capacity.queues() && live > 0 && size < eligible.size() && size < capacity.places() / 2;
    Integer maxConcurrent = capacity.queues() ? snapshot.plan().arrayTasks().maxConcurrent() : null;
    boolean mustFollow = maxConcurrent != null && live > 0 && live + size > maxConcurrent;
    // Retries become due one by one, and each would have to run after the previous array. So they
    // wait until they can be submitted together.
    if (size == 0 || isTooSmall || (mustFollow && isRetry)) {
      return Optional.empty();
    }
    // The real limit may be lower than the limit in the lock, or shared with other users. So each
    // temporary failure halves the size.
    int reducedSize = Math.max(1, size >> Math.min(journalSummary.setbacks(), Integer.SIZE - 1));
    return Optional.of(
        new Decision.Submit(
            eligible.stream()
                .limit(reducedSize)
                .map(shard -> new Decision.AttemptRef(shard, journalSummary.ordinal(shard) + 1))
                .toList(),
            maxConcurrent,
            mustFollow ? snapshot.liveArrays() : List.of(),
            last != null && last.kind() == Outcome.Kind.REFUSED
                ? List.of()
                : RetryPolicy.nodesToAvoid(snapshot)));
  }
}
