package dev.plumbline.pace;

/**
 * Finds the limit from throughput and latency alone. It multiplies the limit until the throughput
 * stops rising. From then on it tries a higher and a lower limit in turn, less often while neither
 * helps.
 *
 * @param baseRate the throughput at {@code base}
 * @param patience the time spent at {@code base} between trials, as a multiple of a trial's length
 */
public record Search(Step step, double base, double baseRate, int patience, Sample sample) {
  private static final double NOTABLE_GAIN = 1.07;
  private static final double NOTABLE_LOSS = 0.97;
  private static final int MOST_PATIENCE = 16;

  /** A measurement counts only if the workers kept at least this share of the limit open. */
  private static final double SHARE_IN_USE = 0.8;

  /**
   * One measurement. Its limit is {@code factor} times the base, and it lasts for at least {@code
   * answers} answers.
   */
  enum Step {
    FIRST(1, 16),
    RISE(3, 16),
    BEFORE_UP(1, 200),
    UP(1.5, 200),
    BEFORE_DOWN(1, 200),
    DOWN(0.7, 200);

    private final double factor;
    private final int answers;

    Step(double factor, int answers) {
      this.factor = factor;
      this.answers = answers;
    }
  }

  /** {@code hasSettled} is false while requests from before the last change may still be open. */
  record Sample(boolean hasSettled, Traffic traffic, double seconds, double openSeconds) {
    static final Sample UNSETTLED = new Sample(false, Traffic.NONE, 0, 0);
    static final Sample SETTLED = new Sample(true, Traffic.NONE, 0, 0);

    Sample plus(Traffic more, double time) {
      return new Sample(
          hasSettled, traffic.plus(more), seconds + time, openSeconds + more.open() * time);
    }

    double open() {
      return openSeconds / seconds;
    }

    /**
     * Tokens a millisecond, by Little's law. Counting the tokens of finished answers would be much
     * noisier. Each answer counts as one more token, since an embedding has none.
     */
    double rate() {
      return open() * (traffic.tokens() + traffic.answers()) / Math.max(1, traffic.answerMillis());
    }
  }

  static Search from(double limit) {
    return new Search(Step.FIRST, limit, 0, 1, Sample.SETTLED);
  }

  double limit() {
    return Math.max(1, base * step.factor);
  }

  Search next(Traffic traffic, double seconds, int most) {
    Sample grown = sample.plus(traffic, seconds);
    double round = Math.min(most, Math.max(base, limit()));
    double needed =
        grown.hasSettled
            ? Math.max(round, step.answers) * (step.factor == 1 ? patience : 1)
            : round;
    if (grown.traffic.answers() < needed) {
      return new Search(step, base, baseRate, patience, grown);
    }
    boolean isInUse = grown.open() >= SHARE_IN_USE * Math.min(base, limit());
    return grown.hasSettled && isInUse
        ? judge(grown.rate(), most)
        : new Search(step, base, baseRate, patience, Sample.SETTLED);
  }

  private Search judge(double rate, int most) {
    boolean gains = rate > NOTABLE_GAIN * baseRate;
    double tried = Math.min(most, limit());
    // The best limit lies somewhere between the two. Erring high costs less than erring low.
    double between = Math.sqrt(base * tried);
    int longer = Math.min(MOST_PATIENCE, 2 * patience);
    return switch (step) {
      case FIRST -> then(Step.RISE, base, rate, 1);
      case RISE -> gains ? then(Step.RISE, tried, rate, 1) : then(Step.BEFORE_DOWN, between, 0, 1);
      case BEFORE_UP -> then(Step.UP, base, rate, patience);
      case UP -> gains ? then(Step.UP, tried, rate, 1) : then(Step.BEFORE_DOWN, base, 0, longer);
      case BEFORE_DOWN -> then(Step.DOWN, base, rate, patience);
      case DOWN ->
          rate > NOTABLE_LOSS * baseRate
              ? then(Step.BEFORE_DOWN, between, 0, 1)
              : then(Step.BEFORE_UP, base, 0, longer);
    };
  }

  private static Search then(Step step, double base, double baseRate, int patience) {
    return new Search(step, base, baseRate, patience, Sample.UNSETTLED);
  }
}
