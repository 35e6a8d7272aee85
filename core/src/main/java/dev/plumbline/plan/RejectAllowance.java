package dev.plumbline.plan;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Invocation;
import java.math.BigDecimal;
import java.math.RoundingMode;

/**
 * How many records a complete shard may reject.
 *
 * @param any for any cause
 * @param cut in addition, because their answers were cut
 */
public record RejectAllowance(long any, long cut) {
  /** The most rejects that one list can hold. */
  public static final long MOST = 500_000;

  public static RejectAllowance of(Invocation invocation, long records) {
    // In decimal, since 0.07 * 100 is above 7 in binary.
    long any =
        BigDecimal.valueOf(requireNonNullElse(invocation.maxRejected(), 0.0))
            .multiply(BigDecimal.valueOf(records))
            .setScale(0, RoundingMode.CEILING)
            .longValueExact();
    long cut =
        switch (invocation.cutAnswers()) {
          case null -> 0;
          case KEEP -> 0;
          case RETRY -> Math.ceilDiv(records, 10);
          case REJECT -> records;
        };
    return new RejectAllowance(any, Math.max(0, Math.min(cut, MOST - any)));
  }

  /** The most rejects that are allowed, if {@code cutRejects} of them had a cut answer. */
  public long with(long cutRejects) {
    return any + Math.min(cut, cutRejects);
  }

  public long most() {
    return any + cut;
  }

  /** Records that are not needed give no allowance, or a large budget would allow anything. */
  public RejectAllowance without(long notNeeded, long records) {
    long needed = records - notNeeded;
    return notNeeded == 0
        ? this
        : new RejectAllowance(
            Math.ceilDiv(any * needed, records), Math.ceilDiv(cut * needed, records));
  }
}
