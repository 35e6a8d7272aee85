package dev.plumbline.contracts;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.regex.Pattern;

/** A Slurm time limit, above zero. The text is what goes into the plan and the job script. */
public record TimeLimit(String text, int seconds) {
  private static final int DAY = 86_400;
  private static final Set<String> UNLIMITED = Set.of("-1", "INFINITE", "UNLIMITED");
  private static final Format SLURM =
      Format.of("a Slurm time, such as `HH:MM:SS` or `D-HH:MM:SS`", "04:00:00")
          .matching("([0-9]+-)?[0-9]+(:[0-9]+){0,2}|-1|INFINITE|UNLIMITED|infinite|unlimited")
          .upTo(64)
          .takingNumbers()
          .advising(TimeLimit::advise);

  /** Keeps {@code [D-]HH:MM:SS} as written, and rewrites Slurm's other forms that way. */
  public static final Shape<TimeLimit> SHAPE =
      shape("([0-9]+-)?[0-9]{2}:[0-5][0-9]:[0-5][0-9]", TimeLimit::withDays);

  /** The same for {@code H:MM:SS}, with any number of hours. */
  public static final Shape<TimeLimit> IN_HOURS =
      shape("[0-9]+:[0-5][0-9]:[0-5][0-9]", TimeLimit::clock);

  public TimeLimit {
    SLURM.require(text);
    if (seconds <= 0 || !secondsOf(text).equals(BigInteger.valueOf(seconds))) {
      throw new IllegalArgumentException(text + " is not a limit of " + seconds + " seconds");
    }
  }

  public static TimeLimit of(String text) {
    return new TimeLimit(text, secondsOf(text).intValueExact());
  }

  /** What Slurm enforces: it rounds up to a minute. */
  public long billedSeconds() {
    return Math.ceilDiv((long) seconds, 60) * 60;
  }

  private static Shape<TimeLimit> shape(String keptAsWritten, LongFunction<String> rewrite) {
    Pattern kept = Pattern.compile(keptAsWritten);
    return SLURM
        .checked((text, place, findings) -> isUsable(text, kept, place, findings))
        .as(
            text ->
                of(kept.matcher(text).matches() ? text : rewrite.apply(of(text).billedSeconds())),
            TimeLimit::text);
  }

  private static boolean isUsable(String text, Pattern kept, Place place, Findings findings) {
    BigInteger seconds = secondsOf(text);
    if (seconds.signum() == 0) {
      findings
          .report(Code.TIME_ZERO, place, "Slurm reads `{}` as no time limit at all", text)
          .help("give the longest that one job may take, such as `04:00:00`");
      return false;
    }
    int longest = kept.matcher(text).matches() ? Integer.MAX_VALUE : Integer.MAX_VALUE / 60 * 60;
    if (seconds.compareTo(BigInteger.valueOf(longest)) > 0) {
      findings
          .report(Code.TOO_LARGE, place, "`{}` is more time than Slurm can store", text)
          .help("give at most {} days", Integer.MAX_VALUE / DAY);
      return false;
    }
    return true;
  }

  /** Slurm's forms are M, M:S, H:M:S, D-H, D-H:M and D-H:M:S. */
  private static BigInteger secondsOf(String text) {
    if (UNLIMITED.contains(text.toUpperCase(Locale.ROOT))) {
      return BigInteger.ZERO;
    }
    String[] fields = text.split("[-:]", -1);
    int[] units = {DAY, 3600, 60, 1};
    int first = text.contains("-") ? 0 : fields.length == 3 ? 1 : 2;
    BigInteger total = BigInteger.ZERO;
    for (int i = 0; i < fields.length; i++) {
      total = total.add(new BigInteger(fields[i]).multiply(BigInteger.valueOf(units[first + i])));
    }
    return total;
  }

  /** As {@code [D-]HH:MM:SS}. */
  public static String withDays(long seconds) {
    return (seconds >= DAY ? seconds / DAY + "-" : "") + clock(seconds % DAY);
  }

  private static String clock(long seconds) {
    Numbered padded = new Numbered("", 2);
    return padded.of(seconds / 3600)
        + ":"
        + padded.of(seconds / 60 % 60)
        + ":"
        + padded.of(seconds % 60);
  }

  private static Optional<String> advise(String text) {
    return text.matches("[1-9][0-9]{0,3}[smhd]")
        ? Optional.of(
            "Slurm takes no units: write `" + withDays(new Interval(text).seconds()) + "`")
        : Optional.empty();
  }

  @Override
  public String toString() {
    return text;
  }
}
