package dev.plumbline.dispatch;

import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Decides which replicas of one deployment are sick. A replica is sick if it fails far more than
 * its peers, or if it has requests, makes no tokens, and does not answer a small test request. The
 * same readings at the same times give the same verdicts.
 */
public final class Replicas {
  private static final long QUIET_MILLIS = 30_000;
  private static final long LONGEST_QUIET_MILLIS = 400_000;

  /** The log-likelihood ratio at which a replica's faults are too many to be chance. */
  private static final double PROOF = 30;

  private static final double LOWEST_FAULT_SHARE = 0.02;
  private static final int PASSES_OF_A_SOUND_PEER = 5;
  private static final int REMEMBERED_ANSWERS = 200;

  private final Map<Integer, State> inService = new TreeMap<>();
  private long longestAnswerMillis;
  private int stuckBefore;

  /**
   * What has happened at one replica since the last reading.
   *
   * @param open its requests now
   * @param answers replies with status 200
   * @param errors all other replies
   * @param goodAnswers earlier answers that a worker has accepted
   * @param badAnswers those that it has found unusable or repeated
   * @param passedElsewhere earlier errors whose request another replica has answered
   * @param hasMadeTokens whether its token count has grown
   */
  public record Reading(
      long open,
      long answers,
      long errors,
      long goodAnswers,
      long badAnswers,
      long passedElsewhere,
      long longestAnswerMillis,
      boolean countsTokens,
      boolean hasMadeTokens) {}

  /** What the job should do with a replica. */
  public sealed interface Verdict {
    /** Send it a small request, and give the result to {@link #tested}. */
    record Test(int replica, long timeoutMillis) implements Verdict {}

    /** Take it out. It is forgotten until it is {@link #add}ed again. */
    record Sick(int replica, String reason) implements Verdict {}
  }

  private static final class State {
    long lastAlive;
    boolean hasErrors;
    boolean isTested;
    double replies;
    double faults;

    /** A cumulative sum test (CUSUM) of its faults against its peers'. */
    double evidence;

    /**
     * The good answers of its peers since the evidence became strong. They rule out a stretch of
     * bad records, which would fail on all replicas.
     */
    long peersPasses;
  }

  public void add(int replica, long now) {
    State state = new State();
    state.lastAlive = now;
    inService.put(replica, state);
  }

  /** For a replica that is stopped though it is not sick. */
  public void remove(int replica) {
    inService.remove(replica);
  }

  /** {@code readings} has each replica by its number, and {@code now} is in milliseconds. */
  public List<Verdict> step(List<Reading> readings, long now) {
    List<Verdict> verdicts = new ArrayList<>();
    inService.forEach((replica, state) -> count(state, readings.get(replica), now));
    for (Map.Entry<Integer, State> each : new TreeMap<>(inService).entrySet()) {
      State state = each.getValue();
      Reading reading = readings.get(each.getKey());
      weigh(state, reading);
      if (state.evidence >= PROOF && state.peersPasses >= PASSES_OF_A_SOUND_PEER) {
        verdicts.add(
            takeOut(each.getKey(), "has failed far more requests than the other replicas"));
      } else if (!state.isTested && now - state.lastAlive >= patience(state, reading)) {
        state.isTested = true;
        verdicts.add(new Verdict.Test(each.getKey(), 2 * patience(state, reading)));
      }
    }
    return verdicts;
  }

  /**
   * Takes the result of a test. A replica that has answered or made tokens since the test was sent
   * passes anyway.
   */
  public Optional<Verdict.Sick> tested(int replica, boolean hasPassed, long now) {
    State state = inService.get(replica);
    if (state == null || !state.isTested) {
      return Optional.empty();
    }
    if (hasPassed) {
      markAlive(state, now);
      return Optional.empty();
    }
    stuckBefore++;
    return Optional.of(
        takeOut(
            replica,
            Words.fill(
                "has answered nothing for {}, not even a test request",
                Words.duration((now - state.lastAlive) / 1000))));
  }

  private void count(State state, Reading reading, long now) {
    longestAnswerMillis = Math.max(longestAnswerMillis, reading.longestAnswerMillis);
    state.hasErrors |= reading.errors > 0;
    if (reading.answers > 0 || reading.hasMadeTokens || (reading.open == 0 && !state.hasErrors)) {
      markAlive(state, now);
    }
    double kept = Math.min(1, REMEMBERED_ANSWERS / Math.max(1, state.replies));
    state.replies =
        kept * state.replies + reading.goodAnswers + reading.badAnswers + reading.passedElsewhere;
    state.faults = kept * state.faults + reading.badAnswers + reading.passedElsewhere;
    if (state.evidence < PROOF / 4) {
      peersOf(state).forEach(peer -> peer.peersPasses += reading.goodAnswers);
    }
  }

  private static void markAlive(State state, long now) {
    state.lastAlive = now;
    state.hasErrors = false;
    state.isTested = false;
  }

  /**
   * Updates the evidence between two hypotheses: the replica fails as often as its peers, or it
   * also fails half of the requests that they would pass.
   */
  private void weigh(State state, Reading reading) {
    // Compare with the best peer, since the others may be sick too.
    double usual =
        Math.max(
            LOWEST_FAULT_SHARE,
            peersOf(state).stream()
                .mapToDouble(peer -> (1 + peer.faults) / (2 + peer.replies))
                .min()
                .orElse(1));
    double more =
        (double) (reading.badAnswers + reading.passedElsewhere)
                * StrictMath.log((1 + usual) / 2 / usual)
            - (double) reading.goodAnswers * StrictMath.log(2);
    state.evidence = Math.max(0, state.evidence + more);
    if (state.evidence < PROOF / 2) {
      state.peersPasses = 0;
    }
  }

  /**
   * A server without a token count may be making a long answer, with the test request in its queue.
   * It gets more time, and the most if no other replica could take over. Any replica gets more time
   * after one was found stuck.
   */
  private long patience(State state, Reading reading) {
    boolean isAlone = inService.size() == 1 && (reading.open > 0 || !state.hasErrors);
    long millis =
        reading.countsTokens
            ? QUIET_MILLIS
            : longestAnswerMillis == 0 || isAlone
                ? LONGEST_QUIET_MILLIS
                : Math.max(QUIET_MILLIS, 2 * longestAnswerMillis);
    return Math.min(LONGEST_QUIET_MILLIS, millis * (1 + stuckBefore));
  }

  private List<State> peersOf(State state) {
    return inService.values().stream().filter(other -> !other.equals(state)).toList();
  }

  private Verdict.Sick takeOut(int replica, String reason) {
    inService.remove(replica);
    return new Verdict.Sick(replica, reason);
  }
}
