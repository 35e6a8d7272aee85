package dev.plumbline.contracts;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import java.math.BigInteger;
import java.util.Optional;

/** A length of time such as {@code 15m}, kept as written. */
public record Interval(String text) {
  private static final Format FORMAT =
      Format.of("a whole number with a unit: `s`, `m`, `h` or `d`", "15m")
          .matching("(0|[1-9][0-9]*)[smhd]")
          .upTo(64)
          .advising(Interval::advise);

  /** May be zero. */
  public static final Shape<Interval> DELAY = shape(FORMAT);

  public static final Shape<Interval> DURATION =
      shape(
          FORMAT
              .describedAs("a whole number above 0 with a unit: `s`, `m`, `h` or `d`", "15m")
              .matching("[1-9][0-9]*[smhd]"));

  public Interval {
    FORMAT.require(text);
  }

  public int seconds() {
    return secondsOf(text).intValueExact();
  }

  private static Shape<Interval> shape(Format format) {
    return format.checked(Interval::fits).as(Interval::new, Interval::text);
  }

  private static boolean fits(String text, Place place, Findings findings) {
    boolean fits = secondsOf(text).bitLength() < Integer.SIZE;
    if (!fits) {
      findings
          .report(Code.TOO_LARGE, place, "`{}` is more than {} seconds", text, Integer.MAX_VALUE)
          .help("give a time that fits within the job's time limit");
    }
    return fits;
  }

  private static BigInteger secondsOf(String text) {
    int last = text.length() - 1;
    int unit =
        switch (text.charAt(last)) {
          case 'd' -> 86_400;
          case 'h' -> 3600;
          case 'm' -> 60;
          default -> 1;
        };
    return new BigInteger(text.substring(0, last)).multiply(BigInteger.valueOf(unit));
  }

  private static Optional<String> advise(String text) {
    return text.matches("[1-9][0-9]*")
        ? Optional.of("add a unit, as in `" + text + "s` for seconds")
        : Optional.empty();
  }

  @Override
  public String toString() {
    return text;
  }
}
