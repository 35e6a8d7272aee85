package dev.plumbline.plan;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** Divides a whole number in proportion to weights, so that the portions add up to it. */
public final class Portions {
  private Portions() {}

  /** The weights must not all be 0, unless the amount is. */
  public static List<Long> of(long amount, List<Long> weights) {
    long all = Math.max(1, weights.stream().mapToLong(Long::longValue).sum());
    List<Long> portions = new ArrayList<>();
    long start = 0;
    for (long weight : weights) {
      portions.add(between(start, start + weight, all, amount));
      start += weight;
    }
    return portions;
  }

  /**
   * Takes as much as it can of each, from the last. The portions add up to less if there is not
   * enough.
   */
  public static List<Long> lastOf(long amount, List<Long> available) {
    List<Long> portions = new ArrayList<>();
    long left = amount;
    for (long each : available.reversed()) {
      portions.add(Math.min(each, left));
      left -= portions.getLast();
    }
    return portions.reversed();
  }

  /** The portion of the weights from {@code start} to {@code end}, of {@code all}. */
  static long between(long start, long end, long all, long amount) {
    return upTo(end, all, amount) - upTo(start, all, amount);
  }

  private static long upTo(long weight, long all, long amount) {
    return BigInteger.valueOf(amount)
        .multiply(BigInteger.valueOf(weight))
        .divide(BigInteger.valueOf(all))
        .longValue();
  }
}
