package dev.plumbline.parse;

import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;

/** Turns the numbers of YAML 1.1 into nodes: with underscores, and in bases 2, 8, 16 and 60. */
final class Numbers {
  private Numbers() {}

  static Node.Scalar real(double value, String text, Span span) {
    return Double.isFinite(value)
        ? new Node.Real(value, text, span)
        : new Node.Foreign(Double.isNaN(value) ? "NaN" : "an infinite number", text, span);
  }

  static Node.Scalar real(String text, Span span) {
    String body = unsigned(text).toLowerCase(Locale.ROOT);
    double value = 0;
    if (body.equals(".inf") || body.equals(".nan")) {
      value = body.equals(".inf") ? Double.POSITIVE_INFINITY : Double.NaN;
    } else {
      double weight = 1;
      for (String part : List.of(body.split(":", -1)).reversed()) {
        value += Double.parseDouble(part) * weight;
        weight *= 60;
      }
    }
    return real(text.startsWith("-") ? -value : value, text, span);
  }

  static Node.Scalar integer(String text, Span span) throws Malformed {
    String body = unsigned(text);
    BigInteger value = BigInteger.ZERO;
    if (body.startsWith("0x") || body.startsWith("0b")) {
      value = new BigInteger(body.substring(2), body.charAt(1) == 'x' ? 16 : 2);
    } else if (body.startsWith("0")) {
      value = new BigInteger(body, 8);
    } else {
      for (String part : body.split(":", -1)) {
        value = value.multiply(BigInteger.valueOf(60)).add(new BigInteger(part));
      }
    }
    String digits = (text.startsWith("-") ? value.negate() : value).toString();
    if (digits.length() > Limits.DIGITS) {
      throw Malformed.tooManyDigits(span.start());
    }
    return new Node.Int(digits.equals(text) ? text : digits, text, span);
  }

  private static String unsigned(String text) {
    return text.substring(text.startsWith("-") || text.startsWith("+") ? 1 : 0).replace("_", "");
  }
}
