package dev.plumbline.reconcile;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Timestamp;
import dev.plumbline.document.LazyList;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Outcome;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A summary of the journal: each shard's latest attempt, and the user's cancel and continue
 * requests.
 */
public final class JournalSummary {
  private static final int PAUSE_SECONDS = 20;
  private static final int MAX_DOUBLINGS = 5;
  private static final int MAX_MERGES = 5;

  private final List<LoggedDecision> journal;
  private final @Nullable LoggedDecision[] submissions;
  private final int[] ordinals;
  private final int[] attemptsBeforeRetry;
  private final BitSet halted = new BitSet();
  private final Map<Integer, Outcome.TopUp> topUps = new HashMap<>();
  private int lastCancel;
  private int lastContinue;

  public JournalSummary(int shards, List<LoggedDecision> journal) {
    this.journal = List.copyOf(journal);
    this.submissions = new LoggedDecision[shards];
    this.ordinals = new int[shards];
    this.attemptsBeforeRetry = new int[shards];
    journal.forEach(this::add);
  }

  private void add(LoggedDecision logged) {
    switch (logged.decision()) {
      case Decision.Submit submit -> {
        for (Decision.AttemptRef attempt :
            logged.job().isPresent() ? submit.attempts() : List.<Decision.AttemptRef>of()) {
          submissions[attempt.shard()] = logged;
          ordinals[attempt.shard()] = attempt.ordinal();
        }
      }
      case Decision.Cancel _ -> {
        lastCancel = logged.number();
        halted.set(0, ordinals.length);
      }
      case Decision.Continue(List<Integer> shards) -> {
        lastContinue = logged.number();
        for (int shard :
            shards.isEmpty() ? new LazyList<>(ordinals.length, index -> index) : shards) {
          halted.clear(shard);
          attemptsBeforeRetry[shard] = ordinals[shard];
        }
      }
      case Decision.Merge _ -> {
        for (Outcome.TopUp topUp :
            logged.outcome() == null ? List.<Outcome.TopUp>of() : logged.outcome().topUps()) {
          topUps.put(topUp.after().shard(), topUp);
          attemptsBeforeRetry[topUp.after().shard()] = topUp.after().ordinal();
        }
      }
      case Decision.Connect _ -> {}
    }
  }

  public List<LoggedDecision> journal() {
    return journal;
  }

  /** The submission that created the shard's latest attempt. */
  public Optional<LoggedDecision> submission(int shard) {
    return Optional.ofNullable(submissions[shard]);
  }

  /** The ordinal of the shard's latest attempt, or 0 if there is no attempt. */
  public int ordinal(int shard) {
    return ordinals[shard];
  }

  /** Attempts up to this ordinal no longer count toward the shard's attempt limit. */
  public int attemptsBeforeRetry(int shard) {
    return attemptsBeforeRetry[shard];
  }

  /** The rows that a top-up has last asked of the shard. */
  public OptionalLong raisedTarget(int shard) {
    return topUps.containsKey(shard)
        ? OptionalLong.of(topUps.get(shard).rows())
        : OptionalLong.empty();
  }

  /**
   * Whether the shard's latest attempt has made too few rows, and the next is not yet submitted.
   */
  boolean awaitsTopUp(int shard) {
    return topUps.containsKey(shard) && topUps.get(shard).after().ordinal() == ordinals[shard];
  }

  /** The latest merge that has counted the records, unless a job has been submitted since. */
  public Optional<Outcome> lastCount() {
    return journal.reversed().stream()
        .takeWhile(logged -> logged.job().isEmpty())
        .flatMap(logged -> Stream.ofNullable(logged.outcome()))
        .filter(outcome -> outcome.tally() != null)
        .findFirst();
  }

  /** Why shards were last asked for more rows. */
  public Optional<String> lastTopUp() {
    return journal.reversed().stream()
        .flatMap(logged -> Stream.ofNullable(logged.outcome()))
        .filter(outcome -> !outcome.topUps().isEmpty())
        .findFirst()
        .map(Outcome::reason);
  }

  /** Why the budget cannot give {@code keep.rows}, if a merge has found that. */
  public Optional<String> shortfall() {
    return recent().stream()
        .filter(logged -> logged.is(Outcome.Kind.SHORT))
        .map(logged -> requireNonNull(logged.outcome()))
        .filter(outcome -> outcome.topUps().isEmpty())
        .findFirst()
        .map(Outcome::reason);
  }

  boolean isHalted(int shard) {
    return halted.get(shard);
  }

  public boolean hasBeenCancelled() {
    return lastCancel > 0;
  }

  public boolean isCancelled() {
    return lastCancel > lastContinue;
  }

  /** Whether the user has cancelled the run after this decision. */
  boolean isRevoked(LoggedDecision logged) {
    return logged.number() < lastCancel;
  }

  /** The entries since the user last continued the run. */
  List<LoggedDecision> recent() {
    return journal.subList(lastContinue, journal.size());
  }

  /** The number of the entry in which the user last continued the run, or 0. */
  public int lastContinue() {
    return lastContinue;
  }

  /**
   * How many consecutive entries at the end of the journal failed with a temporary error, such as a
   * full queue.
   */
  int setbacks() {
    return (int)
        recent().reversed().stream()
            .map(LoggedDecision::outcome)
            .takeWhile(outcome ->
                outcome != null
                    && outcome.kind() == Outcome.Kind.ABANDONED
                    && outcome.reason() != null)
            .count();
  }

  /** Why the last submission or merge failed, if it will be retried. */
  public Optional<String> setback() {
    return setbacks() == 0
        ? Optional.empty()
        : Optional.ofNullable(requireNonNull(journal.getLast().outcome()).reason());
  }

  /** Each consecutive temporary failure doubles the pause. */
  boolean isPausing(Timestamp now) {
    int setbacks = setbacks();
    return setbacks > 0
        && now.isBefore(
            requireNonNull(journal.getLast().outcome())
                .at()
                .plusSeconds((long) PAUSE_SECONDS << Math.min(setbacks - 1, MAX_DOUBLINGS)));
  }

  public Optional<LoggedDecision> unsettled() {
    return journal.stream().filter(logged -> !logged.isSettled()).findFirst();
  }

  public boolean isMerged() {
    return journal.stream()
        .anyMatch(
            logged -> logged.decision() instanceof Decision.Merge && logged.is(Outcome.Kind.DONE));
  }

  /**
   * Why the run cannot continue, if a merge or a submission is refused. A submission gets a second
   * try, because its job dependencies or excluded nodes may have caused the refusal.
   */
  public Optional<String> refusal() {
    List<Outcome> merges =
        recent().stream()
            .filter(logged ->
                logged.decision() instanceof Decision.Merge && !logged.is(Outcome.Kind.SHORT))
            .flatMap(logged -> Stream.ofNullable(logged.outcome()))
            .toList();
    if (merges.size() >= MAX_MERGES && !isMerged()) {
      return Optional.of(
          requireNonNullElse(
              merges.getLast().reason(),
              "the merge was cut short " + merges.size() + " times, for example by a time limit"));
    }
    List<LoggedDecision> refused =
        recent().reversed().stream().takeWhile(logged -> logged.is(Outcome.Kind.REFUSED)).toList();
    return refused.isEmpty()
            || (refused.size() == 1 && refused.getFirst().decision() instanceof Decision.Submit)
        ? Optional.empty()
        : Optional.ofNullable(requireNonNull(refused.getFirst().outcome()).reason());
  }
}
