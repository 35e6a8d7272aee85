package dev.plumbline.document;

import java.math.BigDecimal;
import tools.jackson.core.io.NumberOutput;

/** Spells doubles as Python does, which the digests depend on. */
final class Doubles {
  private Doubles() {}

  static String text(double value) {
    if (value == 0) {
      return Double.toString(value);
    }
    BigDecimal shortest = shortest(Math.abs(value));
    String digits = shortest.unscaledValue().toString();
    int exponent = digits.length() - 1 - shortest.scale();
    String sign = value < 0 ? "-" : "";
    if (exponent >= -4 && exponent < 16) {
      return sign + shortest.toPlainString() + (shortest.scale() > 0 ? "" : ".0");
    }
    return sign
        + digits.charAt(0)
        + (digits.length() > 1 ? "." + digits.substring(1) : "")
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  /** Not {@link Double#toString}, which gives two digits where one would do. */
  private static BigDecimal shortest(double value) {
    return new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
  }
}
