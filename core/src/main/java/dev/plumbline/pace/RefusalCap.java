package dev.plumbline.pace;

/**
 * Lowers the limit when requests are refused or time out, and lets it rise again with each answer.
 * It judges a whole round of replies at once, so that one burst of refusals counts once.
 *
 * @param answers and {@code refusals} are the replies of this round
 * @param tolerated the share of refusals that is accepted without lowering the limit
 */
public record RefusalCap(
    double requests, long answers, long refusals, double tolerated, boolean wasJustCut) {
  private static final double LEAST_TOLERATED = 0.03;

  static final RefusalCap NONE =
      new RefusalCap(Double.POSITIVE_INFINITY, 0, 0, LEAST_TOLERATED, false);

  /**
   * A share of refusals above this always lowers the limit, even in a round below the usual minimum
   * size.
   */
  private static final double CLEAR_OVERLOAD = 0.3;

  private static final int SMALLEST_ROUND = 64;
  private static final double DEEPEST_CUT = 0.5;
  private static final double GROWTH_PER_ANSWER = 0.04;

  RefusalCap next(int limit, long moreAnswers, long moreRefusals) {
    double grown = requests + GROWTH_PER_ANSWER * moreAnswers;
    long answered = answers + moreAnswers;
    long refused = refusals + moreRefusals;
    long replies = answered + refused;
    double share = (double) refused / Math.max(1, replies);
    if (replies < (share > CLEAR_OVERLOAD ? limit : Math.max(limit, SMALLEST_ROUND))) {
      return new RefusalCap(grown, answered, refused, tolerated, wasJustCut);
    }
    if (wasJustCut && answered == 0) {
      // A quota has run out. A lower limit would not bring it back any sooner.
      return new RefusalCap(grown, 0, 0, tolerated, true);
    }
    // Refusals that remain after the limit was lowered are not caused by load, so accept them.
    double allowed =
        wasJustCut && share < CLEAR_OVERLOAD
            ? Math.clamp(1.5 * share, LEAST_TOLERATED, CLEAR_OVERLOAD)
            : tolerated;
    return share > allowed
        ? new RefusalCap(
            Math.max(1, limit * (1 - Math.min(share, DEEPEST_CUT))), 0, 0, allowed, true)
        : new RefusalCap(grown, 0, 0, allowed, false);
  }
}
