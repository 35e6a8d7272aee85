package dev.plumbline.keep;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Keep;
import dev.plumbline.text.Words;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** How many of some records have passed. */
public record Yield(long passed, long judged) {
  public static final Yield NONE = new Yield(0, 0);

  /** In standard deviations. Many shards test again and again, and none may stop by chance. */
  private static final double SURE = 4;

  private static final double LIKELY = 1.5;

  public Yield plus(boolean hasPassed) {
    return new Yield(passed + (hasPassed ? 1 : 0), judged + 1);
  }

  /** Never 0 or 1, since a few records prove neither. */
  public double share() {
    return (passed + 0.5) / (judged + 1);
  }

  /** The share is unlikely to be above this. It is 1 until a record has failed. */
  public double hopefulShare() {
    return passed == judged ? 1 : bound(LIKELY, 1);
  }

  /**
   * Whether so many records will surely not give so many rows.
   *
   * @param alike how many records share a seed row, and so may all pass or all fail
   */
  public boolean cannotGive(long rows, long records, int alike) {
    return judged > 0 && bound(SURE, alike) * records < rows;
  }

  /** A round number of records that is likely to give these rows. Empty if none has passed. */
  public OptionalLong budgetFor(long rows) {
    return passed == 0
        ? OptionalLong.empty()
        : OptionalLong.of(
            BigDecimal.valueOf(rows / bound(-LIKELY, 1))
                .round(new MathContext(2, RoundingMode.CEILING))
                .longValue());
  }

  /** Says why a run cannot give its rows, and what budget would. */
  public String explain(Keep keep, long budget, Map<String, Long> filtered) {
    long rows = requireNonNullElse(keep.rows(), 1L);
    Optional<Map.Entry<String, Long>> busiest =
        filtered.entrySet().stream().max(Map.Entry.comparingByValue());
    String worst =
        busiest
            .map(most ->
                Words.fill(
                    "; the rule `{}` has removed {}", keep.textOf(most.getKey()), most.getValue()))
            .orElse("");
    OptionalLong enough = budgetFor(rows);
    return Words.fill("{} of {} passed", passed, Words.count(judged, "record"))
        + (keep.rows() == null
            ? ""
            : Words.fill(
                ", so the budget of {} cannot give {}",
                Words.count(budget, "record"),
                Words.count(rows, "row")))
        + worst
        + (enough.isPresent()
            ? Words.fill(
                "; that takes about `num_records: {}`",
                Math.max(enough.getAsLong(), budget + budget / 10 + 1))
            : "")
        + (busiest.filter(most -> Keep.isUnique(most.getKey())).isPresent()
            ? "; duplicates grow with the rows, so more varied prompts or seed rows help more than a budget"
            : "");
  }

  /** An end of Wilson's interval. */
  private double bound(double deviations, int alike) {
    double count = Math.max(1, (double) judged / alike);
    double share = (double) passed / judged;
    double spread = deviations * deviations / count;
    return (share + spread / 2 + deviations * Math.sqrt((share * (1 - share) + spread / 4) / count))
        / (1 + spread);
  }
}
