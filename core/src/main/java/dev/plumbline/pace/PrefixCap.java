package dev.plumbline.pace;

/**
 * Leaves room in the KV cache for the prefixes that the next requests will need. A server with a
 * full cache evicts a record's prefix as soon as its request ends, and reads it again for the
 * record's next one. So the requests wait in the workers instead, where started records go first.
 *
 * <p>The room costs some throughput. It is left only while prefixes are long compared with the
 * answers, and the servers then really find them.
 *
 * @param repeated like {@code cached} and {@code generated}, the tokens of the last few rounds of
 *     answers
 * @param rounds for how many rounds the room has been on trial or in use
 */
public record PrefixCap(
    double requests,
    double repeated,
    double cached,
    double generated,
    double rounds,
    CacheCounts seen) {
  static final PrefixCap NONE =
      new PrefixCap(Double.POSITIVE_INFINITY, 0, 0, 0, 0, CacheCounts.NONE);

  private static final double SHARE_OF_CACHE = 0.9;

  /** A small cache needs room for the request that has just ended, and for the one that follows. */
  private static final double FEWEST_FREE_REQUESTS = 1.5;

  /**
   * A prompt token costs about a fifth of a generated one, so this is about a tenth of the time.
   */
  private static final double WORTHWHILE_PER_GENERATED_TOKEN = 0.5;

  private static final double LEAST_SHARE_FOUND = 0.2;
  private static final int ROUNDS_OF_A_TRIAL = 4;
  private static final int ROUNDS_BETWEEN_TRIALS = 40;
  private static final double ROUNDS_REMEMBERED = 2;
  private static final double SECONDS_TO_SETTLE = 1;

  PrefixCap next(ServerLoad load, Traffic traffic, int limit, double seconds) {
    CacheCounts latest = load.counts().since(seen);
    double round = (double) traffic.answers() / limit;
    double kept = 1 / (1 + round / ROUNDS_REMEMBERED);
    double nowRepeated = kept * repeated + latest.repeatedTokens();
    double nowCached = kept * cached + latest.cachedTokens();
    double nowGenerated = kept * generated + traffic.tokens();
    boolean isAtStake =
        load.counts().promptTokens() > 0
            && nowRepeated > WORTHWHILE_PER_GENERATED_TOKEN * nowGenerated;
    double nowRounds = isAtStake ? (rounds + round) % ROUNDS_BETWEEN_TRIALS : 0;
    boolean helps =
        isAtStake
            && (nowRounds < ROUNDS_OF_A_TRIAL || nowCached >= LEAST_SHARE_FOUND * nowRepeated);
    return new PrefixCap(
        helps ? fitting(load, seconds) : Double.POSITIVE_INFINITY,
        nowRepeated,
        nowCached,
        nowGenerated,
        nowRounds,
        load.counts());
  }

  private double fitting(ServerLoad load, double seconds) {
    if (load.running() == 0 || load.cacheUse() == 0) {
      return Double.POSITIVE_INFINITY;
    }
    double whenFull = load.running() / load.cacheUse();
    double wanted = Math.min(SHARE_OF_CACHE * whenFull, whenFull - FEWEST_FREE_REQUESTS);
    return Double.isInfinite(requests)
        ? wanted
        : requests + Math.min(1, seconds / SECONDS_TO_SETTLE) * (wanted - requests);
  }

  PrefixCap times(double factor) {
    return new PrefixCap(requests * factor, repeated, cached, generated, rounds, seen);
  }
}
